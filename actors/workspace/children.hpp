// The children that a Workspace should have. All may throw Flaw.
#pragma once

#include <string_view>
#include <vector>

#include "actors/common/child.hpp"
#include "actors/common/istio.hpp"
#include "actors/workspace/options.hpp"

namespace reckon::workspace {

void check_name(std::string_view workspace_name);  // Throws Flaw for one that no child could carry.

Child render_service_account(const Blueprint& blueprint);
std::vector<Child> render_role_bindings(const Blueprint& blueprint, std::string_view service_account);
Child render_stateful_set(const Blueprint& blueprint, std::string_view service_account);
Child render_service(const Blueprint& blueprint);
Child render_virtual_service(const Blueprint& blueprint, std::string_view service, const Mesh& mesh);

}  // namespace reckon::workspace
