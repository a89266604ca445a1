#include "adapters/cli/bench_options.hpp"

#include "tests/support/catch.hpp"

namespace reckon {
namespace {

TEST_CASE("a wrong flag of bench is refused with its name and the cause") {
  const std::vector<std::pair<BenchOptions, std::string>> cases{
      {{.system = "notebooks"}, "--system must be one of workspaces, "},
      {{.scenarios = {"storm"}}, "--scenario must be one of burst, "},
      {{.scenarios = {"churn", "burst"}}, "burst must come first"},
      {{.scenarios = {"churn", "churn"}}, "has churn twice"},
      {{.system = "tensorboard", .scenarios = {"fan-out"}}, "tensorboard has no scenario fan-out: "},
      {{.system = "tinkerbell", .scenarios = {"claim-deletion"}}, "tinkerbell has no scenario claim-deletion: "},
      {{.count = "0"}, "--count must be a whole number"},
      {{.count = "1e3"}, "--count must be a whole number"},
      {{.rate = "0"}, "--rate must be a number"},
      {{.rate = "nan"}, "--rate must be a number"},
      {{.rate = "5/s"}, "--rate must be a number"},
      {{.duration = "-1s"}, "--duration: \"-1s\" is not a positive duration"},
      {{.duration = "400d"}, "--duration must be at most"},
      {{.p99 = "fast"}, "--p99: \"fast\" is not a positive duration"},
      {{.seed = "-1"}, "--seed must be a whole number"},
      {{.speed = "2"}, "--speed needs --from"},
      {{.capture = "day.zst", .speed = "0"}, "--speed must be a number"},
      {{.count = "5", .capture = "day.zst"}, "--count does not go with --from"},
      {{.capture = "day.zst", .cluster = true, .context = "test"}, "--cluster does not go with --from"},
      {{.threads = "0"}, "--threads must be a whole number"},
      {{.api_latency = "1m"}, "--api-latency must be at most 10s"},
      {{.retain_size = "1Ki"}, "--retain-size: \"1Ki\" is not a size"},
      {{.keep = "deploy"}, "--keep needs a new or empty directory"},
      {{.cluster = true}, "must be named with --context"},
      {{.cleanup = true}, "must be named with --context"},
      {{.context = "test"}, "--context needs --cluster"},
      {{.start_pods = true}, "--start-pods needs --cluster"},
      {{.threads = "2", .cluster = true, .context = "test"}, "--threads is for the operator that bench starts"},
      {{.scenarios = {"restart"}, .cluster = true, .context = "test"}, "restart does not go with --cluster"},
      {{.cluster = true, .context = "test", .run = "abc"}, "--run needs --cleanup"},
      {{.count = "5", .cluster = true, .cleanup = true, .context = "test"}, "--count does not go with --cleanup"},
      {{.cleanup = true, .context = "test", .run = "a,b"}, "--run must be the name"}};
  for (const auto& [options, complaint] : cases) {
    CAPTURE(complaint);
    try {
      plan_bench(options, "run");
      FAIL_CHECK("it was accepted");
    } catch (const UsageError& error) {
      CHECK_THAT(error.what(), Contains(complaint));
    }
  }
}

TEST_CASE("a rate paces a burst only if no steady scenario needs it") {
  CHECK_FALSE(plan_bench({}, "run").acts.at(0).shape.rate);
  CHECK(plan_bench({.rate = "2.5"}, "run").acts.at(0).shape.rate == 2.5);
  CHECK(plan_bench({.count = "60", .duration = "1m"}, "run").acts.at(0).shape.rate == 1);

  const BenchPlan plan = plan_bench({.scenarios = {"burst", "churn", "fan-out"}, .rate = "50", .p99 = "1s"}, "run");
  CHECK_FALSE(plan.acts.at(0).shape.rate);
  CHECK(plan.acts.at(1).shape.rate == 50);
  CHECK(plan.demand.edits == 50 * 30 + 1000);
  CHECK(plan.warnings == std::vector<std::string>{"--p99 has no effect on these scenarios"});
}

TEST_CASE("the operator's flags are passed on, and pods run on a real cluster only if asked to") {
  CHECK(plan_bench({.threads = "2", .api_latency = "0s", .retain_size = "64Mi"}, "run").operator_flags ==
        std::vector<std::string>{"--threads=2", "--retain-size=64Mi"});
  CHECK_FALSE(plan_bench({.cluster = true, .context = "test"}, "run").ground.pods_run);
  CHECK(plan_bench({.cluster = true, .start_pods = true, .context = "test"}, "run").ground.pods_run);
}

}  // namespace
}  // namespace reckon
