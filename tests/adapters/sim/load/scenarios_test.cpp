// The load tester's own arithmetic and verdicts, against a controller whose delays are known.
#include "adapters/sim/load/scenarios.hpp"

#include "adapters/sim/load/saturation.hpp"
#include "tests/adapters/sim/load/stand_in.hpp"
#include "tests/support/catch.hpp"

namespace reckon::load {
namespace {

struct Trial {
  std::vector<ScenarioResult> play(const std::vector<Scenario>& scenarios, Shape shape) {
    shape.system = "workspaces";
    std::vector<Act> acts;
    acts.reserve(scenarios.size());
    for (const Scenario scenario : scenarios) acts.push_back({scenario, shape});
    const auto auditor = [this](const std::string& /*directory*/, const std::vector<ClaimDeletion>& deleted) {
      deletions = deleted;
      return audit;
    };
    return run_load(driver, *synthetic_load(driver, *recipe, acts), auditor);
  }
  ScenarioResult play(Scenario scenario, const Shape& shape) { return play(std::vector{scenario}, shape).at(0); }

  void run_loop() {
    loop.advance();
    loop.freeze(std::exchange(stall, 0s));
    loop.advance();
    while (!std::exchange(stopped, false)) loop.advance(1ms);
  }

  FakeLoop loop;
  bool stopped = false;
  Duration stall{};  // For which the driver is next held up.
  StandInTarget target{loop};
  Driver driver{
      loop, target, {.run_loop = [this] { run_loop(); }, .stop_loop = [this] { stopped = true; }, .patience = 10s}};
  std::unique_ptr<Recipe> recipe = recipe_for("workspaces", {.run = "test", .image = "image"});
  Audit audit{.cpu = 5ms, .decisions = 40};
  std::vector<ClaimDeletion> deletions;
};

using Expected = std::vector<std::pair<Figure, double>>;

// The histogram may be half a percent high.
void check_figures(const ScenarioResult& result, const Expected& expected) {
  CHECK(result.verdict.counts());
  for (const auto& [figure, value] : expected) {
    CAPTURE(result.name, figure);
    CHECK(result.figures[figure].value_or(-1) == Approx(value).epsilon(0.005));
  }
}

TEST_CASE("a quantile is never too low, and at most half a percent too high") {
  Latencies latencies;
  CHECK_FALSE(latencies.quantile(0.5));
  CHECK_FALSE(latencies.longest());
  for (int millis = 1000; millis >= 1; --millis) latencies.add(millis * 1ms);
  for (const int millis : {1, 70, 500, 990, 999, 1000}) {
    const Duration found = latencies.quantile(millis / 1000.0).value();
    CHECK(found >= millis * 1ms);
    CHECK(found <= millis * 1005us);
  }
  latencies.add(-5ms);
  latencies.add(48h);
  CHECK(latencies.quantile(0) == 1us);
  CHECK(latencies.quantile(1) == 48h);
  CHECK(latencies.count() == 1002);
}

TEST_CASE("a burst's figures are those of its queue, and leave out the wait for quiet") {
  const ScenarioResult burst = Trial().play(Scenario::burst, {.count = 100});
  check_figures(burst, {{Figure::objects, 100},
                        {Figure::edits, 100},
                        {Figure::latency_count, 100},
                        {Figure::latency_p50, 0.5},
                        {Figure::latency_p99, 0.99},
                        {Figure::latency_p999, 1},
                        {Figure::latency_max, 1},
                        {Figure::time_to_converge, 1},
                        {Figure::events_per_second, 100},
                        {Figure::decisions_per_second, 200},
                        {Figure::cpu_per_event, 0.001},
                        {Figure::writes_per_object, 3},
                        {Figure::memory_empty, StandInTarget::empty_bytes},
                        {Figure::memory_per_object, StandInTarget::bytes_per_workspace},
                        {Figure::journal_bytes_per_object, StandInTarget::journal_bytes_per_change},
                        {Figure::replay_speedup, 20}});
  CHECK(burst.series.at(1).seconds == Approx(0.5));
  CHECK(burst.series.at(1).writes_per_second.value() == Approx(300));
  CHECK_FALSE(burst.series.back().latency_p99_seconds);
}

TEST_CASE("edits arrive on schedule whether or not the controller keeps up") {
  check_figures(Trial().play(Scenario::burst, {.count = 100, .rate = 50}),
                {{Figure::latency_p50, 0.01}, {Figure::latency_max, 0.01}, {Figure::time_to_converge, 0.01}});
  // The nth is due at 5(n - 1) ms and done at 10n ms.
  check_figures(Trial().play(Scenario::burst, {.count = 100, .rate = 200}), {{Figure::latency_p50, 0.255},
                                                                             {Figure::latency_max, 0.505},
                                                                             {Figure::time_to_converge, 0.505},
                                                                             {Figure::driver_lag, 0}});
}

TEST_CASE("latency counts from when an edit was due, even if the driver stalls") {
  Trial trial;
  trial.target.service_time = 0s;
  trial.target.refuses = [&](const Edit& edit) {
    if (edit.key.name() == "bench-1") trial.stall = 1s;
    return 0;
  };
  const ScenarioResult burst = trial.play(Scenario::burst, {.count = 10, .rate = 10});
  check_figures(burst, {{Figure::driver_lag, 0.9}, {Figure::latency_p50, 0.4}});
}

TEST_CASE("churn keeps its rate and its population, and leaves the set-up out") {
  Trial trial;
  const ScenarioResult churn = trial.play(Scenario::churn, {.count = 30, .rate = 20, .duration = 10s});
  const double timed = churn.figures[Figure::latency_count].value();
  check_figures(churn, {{Figure::edits, 200}, {Figure::events, timed}, {Figure::latency_max, 0.01}});
  CHECK(timed < 200);  // Deletions need no write.
  CHECK(timed > 150);
  CHECK(trial.target.workspaces() == 30);
}

TEST_CASE("the seed alone decides which edits are made") {
  const auto edits = [](std::uint64_t seed, Duration service_time) {
    Trial trial;
    trial.target.service_time = service_time;
    CHECK(trial.play(Scenario::churn, {.count = 5, .rate = 20, .duration = 2s, .seed = seed}).verdict.counts());
    return trial.target.accepted;
  };
  CHECK(edits(1, 1ms) == edits(1, 400ms));
  CHECK(edits(1, 1ms) != edits(2, 1ms));
}

TEST_CASE("a write for an earlier edit does not answer a later one") {
  Trial trial;
  trial.target.service_time = 100ms;
  // With this seed the one object is edited three times, at 0, 10 and 20 ms.
  const ScenarioResult churn = trial.play(Scenario::churn, {.count = 1, .rate = 100, .duration = 30ms, .seed = 1});
  check_figures(churn, {{Figure::latency_count, 3}, {Figure::latency_p50, 0.19}, {Figure::latency_max, 0.28}});
}

TEST_CASE("scenarios share one population, and each has its own figures") {
  Trial trial;
  trial.audit.claim_delays = {3ms, 1ms, 2ms, 2ms};
  const std::vector<ScenarioResult> results =
      trial.play({Scenario::burst, Scenario::fan_out, Scenario::restart, Scenario::claim_deletion}, {.count = 70});
  REQUIRE(results.size() == 4);
  // Newcomers arrive from 10 ms on, 100 ms apart, and the third of five is done at 730 ms.
  check_figures(results[1], {{Figure::latency_count, 70},
                             {Figure::latency_p50, 0.35},
                             {Figure::time_to_converge, 0.7},
                             {Figure::first_write_idle, 0.01},
                             {Figure::first_write_in_fan_out, 0.52}});
  check_figures(
      results[2],
      {{Figure::restart_to_ready, 0.7}, {Figure::restart_writes, 0}, {Figure::first_write_after_restart, 0.02}});
  check_figures(results[3], {{Figure::edits, 4}, {Figure::claim_to_decisions, 0.002}});
  CHECK_FALSE(results[3].figures[Figure::decisions_per_second]);
  CHECK(trial.deletions.at(3).users.size() == 10);
  CHECK_FALSE(results[0].figures[Figure::replay_cpu]);
  CHECK(trial.target.workspaces() == 70);
}

TEST_CASE("saturate finds the controller's capacity, from below and from above") {
  const double first = GENERATE(20, 700);
  const ScenarioResult found =
      Trial().play(Scenario::saturate, {.count = 150, .rate = first, .duration = 3s, .p99_limit = 100ms});
  // It serves 100 changes a second, and about one edit in eight is a deletion, which costs it nothing.
  CHECK(found.figures[Figure::highest_rate] > 100);
  CHECK(found.figures[Figure::highest_rate] < 125);
  CHECK(found.figures[Figure::latency_p99] <= 0.1);
  for (const Step& step : found.steps) CHECK(step.kept == (step.rate <= found.figures[Figure::highest_rate]));
}

TEST_CASE("the search ends where no rate is kept, and where all are") {
  const auto rates = [](bool kept, double ceiling) {
    std::vector<Step> steps;
    std::vector<double> tried;
    while (const std::optional<double> rate = next_rate(8, ceiling, steps)) {
      steps.push_back({.rate = *rate, .kept = kept});
      tried.push_back(*rate);
    }
    return tried;
  };
  CHECK(rates(false, 50) == std::vector<double>{8, 4, 2, 1});
  CHECK(rates(true, rate_ceiling(10, 100ms)) == std::vector<double>{8, 16, 32, 50});
  CHECK(rates(true, 5) == std::vector<double>{5});
}

TEST_CASE("a run does not count if the controller never comes to rest") {
  Trial trial;
  std::function<void()> fidget = [&] {
    if (trial.target.workspaces() > 0)
      trial.target.ears.changed({.key = Key("ConfigMap/team/noise"), .object = Json::object(), .by_controller = true});
    trial.loop.after(1s, fidget);
  };
  fidget();
  const ScenarioResult burst = trial.play(Scenario::burst, {.count = 3});
  CHECK_FALSE(burst.verdict.counts());
  CHECK_THAT(burst.verdict.failure, Contains("not come to rest"));
}

TEST_CASE("a run does not count if an object stays wrong, and says which") {
  Trial trial;
  trial.target.slip = [](const Key& key, const Json& set) {
    const Json stale = Json::object({{"reckon/bench-edition", "0"}, {"reckon/bench-shared-edition", "0"}});
    return key.name() == "bench-7" ? set.with_path("spec.template.metadata.annotations", stale) : set;
  };
  const auto results = trial.play({Scenario::burst, Scenario::fan_out, Scenario::restart}, {.count = 10});
  REQUIRE(results.size() == 2);
  CHECK(results[0].verdict.counts());
  REQUIRE(results[1].verdict.wrong_count == 1);
  CHECK(results[1].verdict.wrong.at(0).object == "Workspace/reckon-bench-test-0/bench-7");
  CHECK_THAT(results[1].verdict.wrong.at(0).why, Contains("lacks the last edit"));
  CHECK_FALSE(results[1].figures[Figure::time_to_converge]);
}

TEST_CASE("a slow controller is waited for, for as long as it makes progress") {
  Trial trial;
  trial.target.service_time = 8s;
  check_figures(trial.play(Scenario::burst, {.count = 4}), {{Figure::time_to_converge, 32}});
}

TEST_CASE("a run does not count if a claim's users never decided, unless retention may have dropped that") {
  Trial trial;
  trial.audit.claim_delays = {1ms, std::nullopt};
  trial.audit.is_whole = GENERATE(true, false);
  const ScenarioResult result = trial.play(Scenario::claim_deletion, {.count = 40});
  CHECK(result.verdict.counts() != trial.audit.is_whole);
  CHECK_THAT(trial.audit.is_whole ? result.verdict.failure : result.notes.back(), Contains("1 of 2 deleted claims"));
}

TEST_CASE("a run does not count if its journal does not replay") {
  Trial trial;
  trial.audit = audit_journal("/dev/null/no journal", {}, {});
  const ScenarioResult burst = trial.play(Scenario::burst, {.count = 1});
  CHECK_THAT(burst.verdict.replay_failure, Contains("no journal"));
  CHECK_FALSE(burst.verdict.counts());
}

TEST_CASE("replay is compared with the share of the run that retention has kept") {
  Trial trial;
  trial.audit.is_whole = false;
  check_figures(trial.play(Scenario::burst, {.count = 100}), {{Figure::live_cpu, 0.02}, {Figure::replay_speedup, 4}});
}

TEST_CASE("a passing failure is tried again, and a refusal or a dead operator ends the run") {
  Trial trial;
  int failures = 2;
  const auto third = [](const Edit& edit) { return edit.key.name() == "bench-3"; };
  SECTION("passing") {
    trial.target.refuses = [&](const Edit& edit) { return third(edit) && failures-- > 0 ? 503 : 0; };
    check_figures(trial.play(Scenario::burst, {.count = 5}), {{Figure::latency_max, 1.51}});
  }
  SECTION("refused") {
    trial.target.refuses = [&](const Edit& edit) { return third(edit) ? 403 : 0; };
    CHECK(trial.play(Scenario::burst, {.count = 5}).verdict.failure ==
          "The cluster did not create Workspace/reckon-bench-test-0/bench-3: not today (403)");
  }
  SECTION("never ready") {
    trial.target.restart_time = 1h;
    CHECK(trial.play(Scenario::restart, {.count = 1}).verdict.failure == "The controller was not ready within 300 s");
  }
  SECTION("dead") {
    trial.loop.after(4s, [&] { trial.target.ears.failed("the operator was killed"); });
    const ScenarioResult burst = trial.play(Scenario::burst, {.count = 50, .rate = 1});
    CHECK(burst.verdict.failure == "the operator was killed");
    CHECK(burst.figures[Figure::edits] == static_cast<double>(trial.target.workspaces()));
    CHECK_FALSE(burst.series.empty());
    CHECK(trial.target.workspaces() < 5);
  }
}

}  // namespace
}  // namespace reckon::load
