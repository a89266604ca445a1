// The costs that do not depend on the machine. A change that lowers one lowers its number here.
#include <algorithm>

#include "actors/systems.hpp"
#include "adapters/kube/log.hpp"
#include "adapters/sim/load/recipe.hpp"
#include "adapters/sim/replica.hpp"
#include "replay/summary.hpp"
#include "tests/support/catch.hpp"

namespace reckon::load {
namespace {

struct Cost {
  std::string_view system;
  std::size_t writes = 0, decisions = 0, records = 0;
};

// Of the first object in its namespace, from its creation until the operator is at rest.
constexpr Cost pinned[] = {
    {"workspaces", 6, 16, 46},
    {"devworkspace", 15, 34, 89},
    {"tensorboard", 3, 4, 12},
    {"tinkerbell", 1, 2, 6},
};

Cost cost_of_one(std::string_view name) {
  const auto system = std::find_if(all_systems().begin(), all_systems().end(),
                                   [&](const System* candidate) { return candidate->name == name; });
  sim::Stage stage({.seed = 1, .absent_groups = {"route.openshift.io"}});
  sim::Weather weather;
  sim::Replica replica(stage, weather, {"first", {*system}, sim::settings_with(Json::object())});
  const auto create_and_rest = [&](const std::vector<Edit>& edits) {
    for (const Edit& edit : edits) REQUIRE(stage.server.create(edit.body, sim::user_manager).ok());
    stage.timeline.run_until(stage.timeline.elapsed() + 1min);
  };
  const auto recipe = recipe_for(name, {.run = "local", .image = "example.com/editor:1"});
  const Key subject(recipe->traits.subject, recipe->ground.namespace_name(0), "object-1");
  replica.start();
  create_and_rest(recipe->for_namespace(std::string(subject.ns())));
  create_and_rest(recipe->for_all());

  const std::vector<Fact>& records = replica.disks().back().records();
  const std::size_t before = records.size();
  create_and_rest(recipe->for_subject(subject));
  REQUIRE(recipe->is_right(recipe->state_of(stage.server.get(subject)["status"]), false));

  Cost cost{.system = name, .records = records.size() - before};
  for (std::size_t index = before; index < records.size(); ++index) {
    const Record& record = *records[index];
    if (record.type == RecordType::decision) ++cost.decisions;
    if (record.type == RecordType::outcome && has_writes(record)) ++cost.writes;
  }
  return cost;
}

TEST_CASE("one object of each system takes a known number of writes, decisions and records to become ready") {
  log::configure(log::Level::off, log::Format::text);
  REQUIRE(std::size(pinned) == all_systems().size());
  for (const Cost& expected : pinned) {
    const Cost cost = cost_of_one(expected.system);
    INFO(expected.system << ": " << cost.writes << ", " << cost.decisions << ", " << cost.records);
    CHECK(cost.writes == expected.writes);
    CHECK(cost.decisions == expected.decisions);
    CHECK(cost.records == expected.records);
  }
}

}  // namespace
}  // namespace reckon::load
