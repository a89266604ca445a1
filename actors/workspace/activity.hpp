// When a running Workspace is probed, and when it is paused for being idle.
//
// Only a probe that has just succeeded can pause a Workspace. Its finding and that verdict go into the memo, so that
// both outlast a refused write or a restart.
#pragma once

#include "actors/common/plan.hpp"
#include "actors/workspace/options.hpp"

namespace reckon::workspace {

// Returns `status` with what probes and rules say. For a Workspace that is Running in `status`.
Json with_activity(const View& view, Plan& plan, const Blueprint& blueprint, const Json& pod, const Json& status);

// Once that status is published: carries out a verdict to pause.
void pause_if_idle(const View& view, Plan& plan);

void forget_activity(Plan& plan);

}  // namespace reckon::workspace
