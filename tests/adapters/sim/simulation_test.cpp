#include "actors/systems.hpp"
#include "adapters/kube/log.hpp"
#include "adapters/sim/ending.hpp"
#include "adapters/sim/sweep.hpp"
#include "adapters/sim/workloads/meddling.hpp"
#include "tests/store/samples.hpp"
#include "tests/support/catch.hpp"

namespace reckon::sim {
namespace {

struct Quiet {
  Quiet() { log::configure(log::Level::off, log::Format::text); }
};

// One Workspace at rest, to which a test does what a faulty operator would.
struct Scene : Quiet {
  Scene() {
    create(server, "Namespace", team, {});
    const Json settings = universe.workloads.front()->prepare(random);
    universe.workloads.front()->create(random, "ada");
    universe.install(settings_with(settings.with("restart-policy", "immediate")), false);
    universe.settle();
  }

  template <class Check>
  static std::string_view broken_by(const Check& check) {
    try {
      check();
    } catch (const Violation& violation) {
      return violation.rule;
    }
    return {};
  }

  Scenario scenario{.seed = 1, .workloads = {&all_workloads().front()}};
  Universe universe{scenario};
  ApiServer& server = universe.stage.server;
  Random random{1};
};

TEST_CASE("every system brings a workload") {
  REQUIRE(all_workloads().size() == all_systems().size());
  for (std::size_t i = 0; i < all_systems().size(); ++i) CHECK(all_workloads()[i].system == all_systems()[i]->name);
}

TEST_CASE_METHOD(Quiet, "three hundred seeds break no rule, with every system and every kind of fault") {
  const Sweep result = sweep({.first = 1, .last = 300, .threads = 2});
  for (const auto& [seed, failure] : result.failures)
    FAIL_CHECK("seed " << seed << ", " << failure.rule << ": " << failure.detail);
  CHECK(result.seeds == 300);
  CHECK(result.seeds_by_system.size() == all_systems().size());
  for (std::size_t i = 0; i < fault_names.size(); ++i) {
    CAPTURE(fault_names.at(i));
    CHECK(result.total.faults.fired.at(i) > 0);
  }
}

TEST_CASE_METHOD(Quiet, "a seed gives the same journal on every run, in memory and through RocksDB") {
  const Scenario scenario = scenario_for(GENERATE(range<std::uint64_t>(1, 5)));
  const ToyDirectory one;
  const ToyDirectory other;
  const Report report = play(scenario);
  CHECK(play(scenario, one.path()).digest == report.digest);
  CHECK(play(scenario, other.path()).steps == report.steps);
  const std::vector<Record> records = all_records(JournalReader::open(one.path()));
  CHECK_FALSE(records.empty());
  CHECK((records == all_records(JournalReader::open(other.path()))));
  CHECK(play(scenario_for(scenario.seed + 10)).digest != report.digest);
}

TEST_CASE_METHOD(Quiet, "a range gives the same result on any number of threads") {
  CHECK(sweep({.first = 1, .last = 8}).total.digest == sweep({.first = 1, .last = 8, .threads = 3}).total.digest);
}

TEST_CASE("shrinking keeps the steps that a failure needs, and no others") {
  Scenario scenario{.elects = true, .slow = true};
  for (std::uint64_t salt = 0; salt < 10; ++salt) scenario.steps.push_back({.salt = salt});
  const Scenario small = shrink(scenario, [](const Scenario& tried) {
    const auto is_needed = [](const Step& step) { return step.salt == 3 || step.salt == 7; };
    return tried.slow && std::count_if(tried.steps.begin(), tried.steps.end(), is_needed) == 2;
  });
  CHECK(small.steps.size() == 2);
  CHECK(small.slow);
  CHECK_FALSE(small.elects);
}

TEST_CASE_METHOD(Scene, "the referee catches a write that no synced decision asked for") {
  const ApiRequest request{"DELETE", "/api/v1/namespaces/team/serviceaccounts/ws-ada", "application/json", "{}"};
  CHECK(broken_by([&] { universe.replicas.front().wire()->send(request, {}); }) == rule::journal_first);
}

TEST_CASE_METHOD(Scene, "the referee catches a Secret's value in the journal") {
  const Json workspace = server.list("Workspace").front();
  patch(server, workspace, "spec.podTemplate.podMetadata.labels.token", secret_value);
  CHECK(broken_by([&] { universe.settle(); }) == rule::secrets);
}

TEST_CASE_METHOD(Scene, "an end that differs from the fault-free one is caught") {
  CHECK(broken_by([&] { check_same_end(scenario, universe); }).empty());
  universe.replicas.front().stop();
  const std::string_view kind = GENERATE("Service", "ServiceAccount", "StatefulSet");
  remove(server, server.list(kind).front());
  universe.settle();
  CHECK(broken_by([&] { check_same_end(scenario, universe); }) == rule::same_end);
}

TEST_CASE("a crash keeps what was synced, and a first part of the rest") {
  Random random(GENERATE(range<std::uint64_t>(0, 8)));
  Disk disk("disk", "");
  for (std::uint64_t seq = 1; seq <= 5; ++seq)
    disk.commit({.records = {std::make_shared<const Record>(Record{.seq = Seq{seq}})}, .checkpoint = {{"last", seq}}},
                seq == 2);
  const bool lost = disk.crash(random);
  CHECK(number(disk.last()) >= 2);
  CHECK(lost == (number(disk.last()) < 5));
  CHECK(checkpoint_of(disk)["last"] == number(disk.last()));
}

}  // namespace
}  // namespace reckon::sim
