#include "adapters/sim/universe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/names.hpp"
#include "actors/systems.hpp"
#include "adapters/sim/workloads/meddling.hpp"

namespace reckon::sim {
namespace {

constexpr Duration glance = 5s;
constexpr Duration longest_tally_delay = 5s;
constexpr Duration election_time = 20s;
// An actor that waits for a name to fall free looks again for ever. Any other wakes within this time.
constexpr Duration longest_sleep = 11min;

}  // namespace

Universe::Universe(const Scenario& scenario)
    : stage({.seed = scenario.seed, .absent_groups = {"route.openshift.io"}}), referee(stage, workloads) {
  stage.slow = scenario.slow;
  if (scenario.has_webhook) install_webhook(stage);
  for (const WorkloadKind* kind : scenario.workloads) {
    workloads.push_back(kind->make(stage));
    systems_.push_back(*std::find_if(all_systems().begin(), all_systems().end(),
                                     [&](const System* system) { return system->name == kind->system; }));
  }
  stage.server.observers.emplace_back([this](const Change& change) {
    if (change.key.kind() != "Lease") last_change_at_ = stage.timeline.elapsed();
    for (const auto& workload : workloads) workload->observe(change);
  });
}

void Universe::install(const Json& settings, bool elects, const std::string& directory) {
  stage.elects = elects;
  for (const auto& workload : workloads) workload->settings = settings;
  for (const std::string name : {"first", "second"}) {
    const std::string folder = directory.empty() || replicas.empty() ? directory : directory + "/second";
    referee.watch(replicas.emplace_back(stage, weather, ReplicaOptions{name, systems_, settings, elects, folder}));
  }
  replicas.front().start();
  if (elects) replicas.back().start();
}

bool Universe::is_at_rest(Duration quiet_for) const {
  if (quiet_for < (stage.elects ? election_time : longest_tally_delay)) return false;
  return std::none_of(replicas.begin(), replicas.end(), [&](const Replica& replica) {
    return replica.is_busy() || (replica.has_sleepers() && quiet_for < longest_sleep);
  });
}

Duration Universe::settle() {
  const Duration began = stage.timeline.elapsed();
  Duration last = began;
  do {
    stage.timeline.run_until(stage.timeline.elapsed() + glance);
    last = std::max({began, last_change_at_, referee.last_write_at()});
    if (last - began > convergence_bound)
      throw Violation(rule::bounded, "the last write was " + abridged(referee.last_write()));
    if (stage.timeline.elapsed() - last > 2 * longest_sleep) throw Violation(rule::bounded, "an actor cannot decide");
  } while (!is_at_rest(stage.timeline.elapsed() - last));
  return last - began;
}

Members Universe::outlines() const {
  Members outlines;
  for (const auto& workload : workloads) {
    for (const Json& subject : stage.server.list(workload->subject()))
      outlines.emplace(key_of(subject).text(), workload->outline(subject));
  }
  return outlines;
}

}  // namespace reckon::sim
