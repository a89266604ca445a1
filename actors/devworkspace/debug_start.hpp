#pragma once

#include "actors/common/plan.hpp"

namespace reckon::devworkspace {

// Whether a workspace that is Failing keeps its pod for inspection: with the annotation debug-start, for the config's
// `progressTimeout` after the failure. If so, it asks to be woken when that time is up.
bool is_kept_for_debugging(const View& view, Plan& plan, const Json& config);

}  // namespace reckon::devworkspace
