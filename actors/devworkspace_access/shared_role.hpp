// The Role and the RoleBindings that a namespace's DevWorkspaces share, under upstream's names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/child.hpp"

namespace reckon::devworkspace::access {

const Source& role_source();
const Source& binding_source();
std::string shared_topic(std::string_view ns);  // Both sources' objects in a namespace.

Child shared_role();
// With no subjects. On OpenShift a second one lets the pods pull from the cluster's own registry.
std::vector<Child> shared_bindings(std::string_view ns, bool openshift);

}  // namespace reckon::devworkspace::access
