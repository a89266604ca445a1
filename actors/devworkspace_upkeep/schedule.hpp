// The actor that starts the runs of pruning and of backup, on the global config's schedules.
//
// A run is a time, marked in an annotation of that config before anybody hears of it. Each workspace then works out
// from that time what it owes, whenever it gets to it. So a restart, a lost journal or a new leader neither loses a run
// nor doubles one. Runs that were missed become one. A change to a job's settings ends its run.
#pragma once

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const ActorKind& schedule_actor();

struct Run {
  Instant time;   // In whole seconds.
  Json settings;  // The config's `cleanupCronJob` or `backupCronJob`, with its defaults.
};

// For an actor that asks the one at `schedule_key`. Nothing while the job is off, or has yet to run as it is now set.
Key schedule_key(const View& view);
std::optional<Run> latest_pruning(const View& view);
std::optional<Run> latest_backup(const View& view);

bool has_schedule(const Json& config);  // Whether either job is on.

}  // namespace reckon::devworkspace
