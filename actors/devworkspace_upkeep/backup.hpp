// One workspace's backup: whether a run owes it one, and the record of how its Job ended. The subject is the workspace.
//
// A run makes at most one Job for it. That Job stays until its result is in the workspace's annotations.
#pragma once

#include <optional>
#include <vector>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

// Nothing unless it is meant to be stopped, and its status says that it is.
std::optional<Instant> stopped_since(const Json& workspace);

std::vector<Fact> backup_jobs(const View& view);  // Its own. The view must have its family's topic.

void want_backup(const View& view, Wants& wants);  // For an actor that asks the schedule's.
// Takes the next step, if there is one, and then gives the plan its reason.
bool is_done_with_backup(const View& view, Plan& plan);

}  // namespace reckon::devworkspace
