#include "adapters/sim/ending.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::size_t longest_difference = 600;
constexpr Duration longest_watch = 10min;

std::vector<std::string_view> kinds_in(const Workloads& workloads) {
  std::vector<std::string_view> kinds{"Namespace"};
  const auto add = [&](std::string_view kind) {
    if (std::find(kinds.begin(), kinds.end(), kind) == kinds.end()) kinds.push_back(kind);
  };
  for (const auto& workload : workloads) {
    for (const std::string_view kind : workload->givens()) add(kind);
    for (const std::string_view kind : workload->children()) add(kind);
  }
  for (const auto& workload : workloads) add(workload->subject());
  return kinds;
}

void check_deletions(const Universe& universe) {
  for (const std::string_view kind : kinds_in(universe.workloads)) {
    for (const Json& object : universe.stage.server.list(kind)) {
      const auto excuses = [&](const auto& workload) { return workload->may_linger(object); };
      if (!is_terminating(object) || std::any_of(universe.workloads.begin(), universe.workloads.end(), excuses))
        continue;
      throw Violation(rule::same_end, fmt::format("{} has not gone; its status is {}", key_of(object).text(),
                                                  abridged(object["status"].dump(), longest_difference)));
    }
  }
}

// The specs are all that has no owner: what users wrote, and what they left behind.
void copy_specs(const Universe& from, Universe& to) {
  for (const std::string_view kind : kinds_in(from.workloads)) {
    for (const Json& object : from.stage.server.list(kind)) {
      if (!object.get("metadata.ownerReferences").empty()) continue;
      const Json old = object["metadata"];
      const Json metadata = Json::object({{"name", old["name"]},
                                          {"namespace", old["namespace"]},
                                          {"labels", old["labels"]},
                                          {"annotations", old["annotations"]}});
      const Json spec = kind == "PersistentVolumeClaim" ? object["spec"].with("volumeName", {}) : object["spec"];
      to.stage.server.create(object.with("metadata", metadata).with("spec", spec).with("status", {}), user_manager);
    }
  }
}

Items statuses(const Universe& universe) {
  Items all;
  for (const auto& workload : universe.workloads) {
    for (const Json& subject : universe.stage.server.list(workload->subject())) all.push_back(subject["status"]);
  }
  return all;
}

}  // namespace

void check_same_end(const Scenario& scenario, Universe& universe) {
  check_deletions(universe);
  for (const auto& workload : universe.workloads) workload->check_end();
  const Members outlines = universe.outlines();
  if (outlines.empty()) return;

  Scenario calm = scenario;
  calm.seed = ~scenario.seed;  // Other uids, so that nothing that was left behind passes for a child.
  calm.slow = false;
  Universe fresh(calm);
  copy_specs(universe, fresh);
  fresh.install(universe.workloads.front()->settings, false);
  fresh.settle();
  for (const auto& [key, expected] : fresh.outlines()) {
    const Json& found = outlines.at(key);
    if (!found || !expected || found == expected) continue;
    throw Violation(rule::same_end,
                    fmt::format("{} has {} and should have {}", key,
                                abridged(merge_patch_between(expected, found).dump(), longest_difference),
                                abridged(merge_patch_between(found, expected).dump(), longest_difference)));
  }
}

void check_rest(const Scenario& scenario, Universe& universe, Random& random) {
  for (const auto& workload : universe.workloads) {
    if (workload->awaits_clock()) return;
  }
  const std::uint64_t writes = universe.referee.writes();
  const Items pods = universe.stage.server.list("Pod");
  const Items published = statuses(universe);
  Timeline& timeline = universe.stage.timeline;
  Replica& replica = universe.replicas.front();
  const FaultCounts faults = universe.stage.faults;
  std::string_view event = "ten minutes";
  const std::size_t choice = random.below(4);
  if (choice == 0) {
    timeline.run_until(timeline.elapsed() + (scenario.elects ? 1min : longest_watch));
  } else if (choice == 1) {
    event = "a new list";
    universe.stage.server.compact();
    replica.wire()->cut_watches({});
  } else if (choice == 2) {
    event = "a restart";
    replica.stop();
    replica.start();
  } else {
    event = "the loss of the journal";
    replica.crash_after(0, true, 10ms);
  }
  universe.settle();
  universe.stage.faults = faults;
  // With no memo, a webhook's rewriting cannot be told from a user's, and is undone once, in vain. No user
  // may notice that.
  const bool may_try = scenario.has_webhook && (choice == 3 || (choice == 2 && scenario.elects));
  const ApiServer& server = universe.stage.server;
  const std::size_t allowed = may_try ? server.list("StatefulSet").size() + server.list("Deployment").size() : 0;
  if (universe.referee.writes() > writes + allowed ||
      (may_try && (server.list("Pod") != pods || statuses(universe) != published)))
    throw Violation(rule::at_rest, fmt::format("after {}: {}", event,
                                               abridged(universe.referee.last_write(), 2 * longest_difference)));
}

}  // namespace reckon::sim
