// Recognizes the scripts that the DevWorkspace Operator v0.42.0 puts into a pod. They do what ours do in other words,
// which is no reason to restart a workspace.
#pragma once

#include "events/json.hpp"

namespace reckon::devworkspace {

// Both pods are specs. Returns `wanted` with each of our scripts replaced by the one in `live`, where that is
// upstream's for the same commands and settings; null if there is no such script.
Json with_upstream_scripts(const Json& wanted, const Json& live, const Json& workspace, const Json& devfile,
                           const Json& config);

}  // namespace reckon::devworkspace
