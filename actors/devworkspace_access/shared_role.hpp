// The Roles and RoleBindings of DevWorkspaces, under upstream's names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/child.hpp"

namespace reckon::devworkspace::access {

const Source& role_source();
const Source& binding_source();
std::string shared_topic(std::string_view ns);  // The objects of all grants in a namespace.

// A Role that a namespace's workspaces share, and its bindings, with no subjects.
struct Grant {
  Child role;
  std::vector<Child> bindings;
};
// What every workspace gets. On OpenShift a second binding lets the pods pull from the cluster's own registry.
Grant default_grant(std::string_view ns, bool openshift);
Grant scc_grant(std::string_view scc);
std::string_view scc_granted_by(std::string_view name);  // Of a Role or a binding; empty if it is of no such grant.

// Lets the ServiceAccount of one workspace's backups push to OpenShift's own registry. The workspace owns it.
Child pusher_binding(std::string_view ns, std::string_view id, std::string_view account);
std::string pusher_topic(std::string_view ns, std::string_view id);

Json account_subject(std::string_view ns, std::string_view account);

}  // namespace reckon::devworkspace::access
