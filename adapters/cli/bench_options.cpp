#include "adapters/cli/bench_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "actors/systems.hpp"
#include "adapters/cli/run_options.hpp"
#include "adapters/sim/load/saturation.hpp"
#include "events/label_syntax.hpp"
#include "store/files.hpp"
#include "store/journal.hpp"

namespace reckon {
namespace {

using load::Scenario;

constexpr std::uint64_t largest_number = std::numeric_limits<std::int64_t>::max();
constexpr std::uint64_t default_count = 1000;
constexpr double default_rate = 100;
constexpr Duration default_churn = 30s;
constexpr Duration default_step = 5s;
constexpr Duration default_p99 = 100ms;
constexpr Duration longest_duration = 30 * 24h;
constexpr Duration longest_api_latency = 10s;  // Well within the operator's timeout for a request.
constexpr std::uint64_t most_threads = 256;
constexpr double least_rate = 0.001;
constexpr double least_speed = 0.001;
constexpr double most_speed = 1e6;

double real_flag(std::string_view flag, std::string_view text, double least, double most) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && stop == text.end() && value >= least && value <= most) return value;
  throw UsageError(fmt::format("{} must be a number from {} to {}, not '{}'", flag, least, most, text));
}

Duration bounded_duration(std::string_view flag, const std::string& text, Duration most) {
  const Duration duration = duration_flag(flag, text);
  if (duration <= most) return duration;
  throw UsageError(fmt::format("{} must be at most {}s, not '{}'", flag, most / 1s, text));
}

void refuse_given(std::initializer_list<std::pair<std::string_view, bool>> flags, std::string_view why) {
  for (const auto& [flag, given] : flags) {
    if (given) throw UsageError(fmt::format("{} {}", flag, why));
  }
}

void check_combination(const BenchOptions& options) {
  if (options.cluster || options.cleanup) {
    if (options.context.empty())
      throw UsageError("a real cluster must be named with --context NAME; the current context is never assumed");
    refuse_given({{"--threads", !options.threads.empty()},
                  {"--api-latency", !options.api_latency.empty()},
                  {"--retain-size", !options.retain_size.empty()},
                  {"--retain-for", !options.retain_for.empty()},
                  {"--keep", !options.keep.empty()}},
                 "is for the operator that bench starts, and with --cluster it starts none");
  } else {
    refuse_given({{"--context", !options.context.empty()},
                  {"--kubeconfig", !options.kubeconfig.empty()},
                  {"--start-pods", options.start_pods}},
                 "needs --cluster");
  }
  if (options.cleanup) {
    refuse_given({{"--system", !options.system.empty()},
                  {"--scenario", !options.scenarios.empty()},
                  {"--count", !options.count.empty()},
                  {"--rate", !options.rate.empty()},
                  {"--duration", !options.duration.empty()},
                  {"--p99", !options.p99.empty()},
                  {"--seed", !options.seed.empty()},
                  {"--from", !options.capture.empty()},
                  {"--start-pods", options.start_pods}},
                 "does not go with --cleanup, which runs no load; a run cleans up after itself");
  }
  if (!options.cleanup) refuse_given({{"--run", !options.run.empty()}}, "needs --cleanup");
  if (!options.run.empty() && !is_dns_label(options.run))
    throw UsageError(fmt::format("--run must be the name that a run has printed, not '{}'", options.run));
  if (options.image.empty()) throw UsageError("--image must name an image");
  if (options.capture.empty()) return refuse_given({{"--speed", !options.speed.empty()}}, "needs --from");
  refuse_given({{"--cluster", options.cluster}}, "does not go with --from, whose objects keep their recorded names");
  refuse_given({{"--scenario", !options.scenarios.empty()},
                {"--count", !options.count.empty()},
                {"--rate", !options.rate.empty()},
                {"--p99", !options.p99.empty()}},
               "does not go with --from, where the capture is the load");
}

std::string chosen_system(const std::string& name) {
  std::string names;
  for (const System* system : all_systems()) {
    if (system->name == name) return name;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", system->name);
  }
  throw UsageError(fmt::format("--system must be one of {}, not '{}'", names, name));
}

std::vector<Scenario> chosen_scenarios(const std::vector<std::string>& names) {
  std::vector<Scenario> scenarios;
  for (const std::string& name : names) {
    const auto* found = std::find(load::scenario_names.begin(), load::scenario_names.end(), name);
    if (found == load::scenario_names.end()) {
      throw UsageError(fmt::format(
          "--scenario must be one of burst, churn, fan-out, claim-deletion, restart, saturate, not '{}'", name));
    }
    const auto scenario = static_cast<Scenario>(found - load::scenario_names.begin());
    if (std::count(scenarios.begin(), scenarios.end(), scenario) > 0)
      throw UsageError(fmt::format("--scenario has {} twice", name));
    if (scenario == Scenario::burst && !scenarios.empty())
      throw UsageError("burst must come first in --scenario, since it makes the objects that the others use");
    scenarios.push_back(scenario);
  }
  return scenarios.empty() ? std::vector{Scenario::burst} : scenarios;
}

void check_possible(Scenario scenario, const BenchPlan& plan) {
  const std::unique_ptr<load::Recipe> recipe = load::recipe_for(plan.shape.system, plan.ground);
  std::string_view why;
  if (scenario == Scenario::fan_out) why = recipe->traits.no_fan_out;
  if (scenario == Scenario::claim_deletion) why = recipe->traits.no_claim_deletion;
  if (scenario == Scenario::restart && !plan.ground.own_cluster)
    throw UsageError("the scenario restart does not go with --cluster, whose controller is not ours to kill");
  if (!why.empty())
    throw UsageError(fmt::format("{} has no scenario {}: {}", plan.shape.system, load::name_of(scenario), why));
}

void plan_operator(const BenchOptions& options, BenchPlan& plan) {
  if (!options.keep.empty() && path_exists(options.keep) &&
      (!is_directory(options.keep) || !list_directory(options.keep).empty()))
    throw UsageError(fmt::format("--keep needs a new or empty directory, and {} is neither", options.keep));
  if (!options.threads.empty()) {
    plan.shape.threads = count_flag("--threads", options.threads, 1, most_threads);
    plan.operator_flags.push_back("--threads=" + options.threads);
  }
  if (!options.api_latency.empty() && options.api_latency != "0" && parse_duration(options.api_latency) != Duration())
    plan.shape.api_latency = bounded_duration("--api-latency", options.api_latency, longest_api_latency);
  if (!options.retain_size.empty()) {
    plan.demand.retention = size_flag("--retain-size", options.retain_size, minimum_retain_size);
    plan.operator_flags.push_back("--retain-size=" + options.retain_size);
  }
  if (!options.retain_for.empty()) {
    duration_flag("--retain-for", options.retain_for);
    plan.operator_flags.push_back("--retain-for=" + options.retain_for);
  }
}

// The flags that say how fast edits come.
struct Pace {
  std::optional<double> rate;
  std::optional<Duration> duration;
  Duration p99 = default_p99;
};

Pace pace_of(const BenchOptions& options) {
  Pace pace;
  if (!options.rate.empty()) pace.rate = real_flag("--rate", options.rate, least_rate, load::highest_rate_tried);
  if (!options.duration.empty()) pace.duration = bounded_duration("--duration", options.duration, longest_duration);
  if (!options.p99.empty()) pace.p99 = duration_flag("--p99", options.p99);
  return pace;
}

load::Shape shape_of(Scenario scenario, load::Shape shape, const Pace& pace, bool paces_burst) {
  if (scenario == Scenario::burst && paces_burst) {
    shape.rate = pace.rate;
    if (!pace.rate && pace.duration) shape.rate = static_cast<double>(*shape.count) / to_seconds(*pace.duration);
  } else if (scenario == Scenario::churn || scenario == Scenario::saturate) {
    shape.rate = pace.rate.value_or(default_rate);
    shape.duration = pace.duration.value_or(scenario == Scenario::churn ? default_churn : default_step);
    if (scenario == Scenario::saturate) shape.p99_limit = pace.p99;
  }
  return shape;
}

void plan_acts(const BenchOptions& options, BenchPlan& plan) {
  const std::vector<Scenario> scenarios = chosen_scenarios(options.scenarios);
  const auto has = [&](Scenario scenario) { return std::count(scenarios.begin(), scenarios.end(), scenario) > 0; };
  const Pace pace = pace_of(options);
  const bool is_steady = has(Scenario::churn) || has(Scenario::saturate);
  plan.shape.count = options.count.empty() ? default_count : count_flag("--count", options.count, 1, largest_number);
  plan.demand.objects = *plan.shape.count;
  plan.ground.needs_shared_claim = has(Scenario::claim_deletion);
  for (const Scenario scenario : scenarios) {
    check_possible(scenario, plan);
    const load::Shape shape = shape_of(scenario, plan.shape, pace, !is_steady);
    if (shape.duration) plan.demand.edits += *shape.rate * to_seconds(*shape.duration);
    if (scenario == Scenario::fan_out) plan.demand.edits += static_cast<double>(plan.demand.objects);
    plan.acts.push_back({scenario, shape});
  }
  const auto unused = [&](std::string_view flag) {
    plan.warnings.push_back(fmt::format("{} has no effect on these scenarios", flag));
  };
  if (pace.rate && !is_steady && !has(Scenario::burst)) unused("--rate");
  if (pace.duration && !is_steady && (pace.rate || !has(Scenario::burst))) unused("--duration");
  if (!options.p99.empty() && !has(Scenario::saturate)) unused("--p99");
}

}  // namespace

BenchPlan plan_bench(const BenchOptions& options, const std::string& run) {
  check_combination(options);
  BenchPlan plan{.patience = bounded_duration("--timeout", options.timeout, longest_duration)};
  if (options.cleanup) return plan;

  plan.shape.context = options.context;
  plan.shape.seed = options.seed.empty() ? 1 : count_flag("--seed", options.seed, 0, largest_number);
  if (!options.system.empty() || options.capture.empty())
    plan.shape.system = chosen_system(options.system.empty() ? "workspaces" : options.system);
  plan.ground = {.run = options.cluster ? run : "local",
                 .own_cluster = !options.cluster,
                 .pods_run = !options.cluster || options.start_pods,
                 .image = options.image};
  plan.demand = {.system = plan.shape.system, .in_memory = !options.cluster};
  plan_operator(options, plan);
  if (options.capture.empty()) {
    plan_acts(options, plan);
    return plan;
  }
  plan.shape.capture = options.capture;
  plan.shape.speed = options.speed.empty() ? 1 : real_flag("--speed", options.speed, least_speed, most_speed);
  plan.shape.duration = pace_of(options).duration;
  return plan;
}

}  // namespace reckon
