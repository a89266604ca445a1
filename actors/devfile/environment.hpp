// The variables that every container of a workspace gets.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

Json variable(std::string_view name, std::string_view value);  // Leaves out an empty value, as the server does.
Items joined(Items first, const Items& second);

// What the operator tells each container about its workspace. The order is upstream's, since it is part of the pod.
Items common_variables(const Json& workspace, std::string_view id, const Json& config);

// From the `workspaceEnv` attributes of the devfile and its components, each once, in the order of declaration.
struct WorkspaceVariables {
  Items variables;
  std::string problem;
};
WorkspaceVariables workspace_variables(const Json& devfile);

}  // namespace reckon::devworkspace
