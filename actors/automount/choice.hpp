// Which of a namespace's labelled objects one workspace gets now.
#pragma once

#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

struct Choice {
  Items mounted;
  Items git_sources;  // Empty unless it gets the git configuration.
};

// `running` is the spec of a pod that is up, or null. What is marked mount-on-start, or is a claim on its way out, is
// then chosen only if that pod has it; or, the former, if `restarts` and another choice will restart the pod anyway.
Choice choose_mounts(const Items& labelled, std::string_view workspace, const Json& running, bool restarts);

bool mounts_git(const Json& pod_spec);

}  // namespace reckon::devworkspace
