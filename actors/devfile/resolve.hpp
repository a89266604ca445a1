// The first phase of a start: from a DevWorkspace to the one devfile that the later phases read.
// Throughout this folder, a devfile is a `spec.template`, and a config is an EffectiveConfig's.
#pragma once

#include <string>
#include <vector>

#include "events/json.hpp"

namespace reckon::devworkspace {

struct Resolved {
  Json devfile;                       // Flattened.
  std::vector<std::string> warnings;  // One DevWorkspaceWarning each.
  std::string notice;                 // For an Event, since clients know no condition for it.
  std::string problem;                // Fails the workspace as a BadRequest, before it counts as resolved.
};

// A problem names each feature that the workspace or its config asks for and that is not built. The storage type and
// the routing class are left to their phases.
Resolved resolve(const Json& workspace, const Json& config);

}  // namespace reckon::devworkspace
