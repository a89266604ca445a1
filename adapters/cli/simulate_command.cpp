#include "adapters/cli/simulate_command.hpp"

#include <fmt/core.h>

#include <limits>
#include <thread>

#include "adapters/cli/run_options.hpp"
#include "adapters/kube/log.hpp"
#include "adapters/sim/sweep.hpp"
#include "store/files.hpp"

namespace reckon {
namespace {

constexpr std::uint64_t largest_seed = std::numeric_limits<std::int64_t>::max();
constexpr unsigned max_threads = 256;
constexpr std::size_t most_shrunk = 3;

sim::SweepOptions sweep_options(const SimulateOptions& options) {
  if (options.seed.empty() == options.seeds.empty()) throw UsageError("give either --seed N or --seeds A..B");
  sim::SweepOptions sweep;
  for (const System* system : chosen_systems({.controllers = options.systems}))
    sweep.systems.emplace_back(system->name);
  if (options.seeds.empty()) {
    sweep.first = sweep.last = count_flag("--seed", options.seed, 0, largest_seed);
    return sweep;
  }
  const std::size_t dots = options.seeds.find("..");
  if (dots == std::string::npos) throw UsageError(fmt::format("--seeds must be like 1..1000, not '{}'", options.seeds));
  sweep.first = count_flag("the start of --seeds", options.seeds.substr(0, dots), 0, largest_seed);
  sweep.last = count_flag("the end of --seeds", options.seeds.substr(dots + 2), sweep.first, largest_seed);
  sweep.threads = options.threads.empty()
                      ? std::thread::hardware_concurrency()
                      : static_cast<unsigned>(count_flag("--threads", options.threads, 1, max_threads));
  return sweep;
}

void check_keep(const std::string& folder) {
  if (!folder.empty() && path_exists(folder) && !list_directory(folder).empty())
    throw UsageError(fmt::format("--keep needs a new or empty directory, and {} has files", folder));
}

Json to_items(const std::vector<std::string>& lines) { return Items(lines.begin(), lines.end()); }

// Each of the first few is shrunk. Of a range, their journals are kept too.
Items explain_failures(const sim::Sweep& sweep, const sim::SweepOptions& range, const std::string& keep,
                       Console& console) {
  Items failures;
  for (const auto& [seed, failure] : sweep.failures) {
    Json entry = Json::object({{"seed", seed}, {"rule", failure.rule}, {"detail", failure.detail}});
    if (failures.size() < most_shrunk) {
      console.progress("Shrinking", failures.size(), most_shrunk);
      const sim::Scenario scenario = sim::scenario_for(seed, range.systems);
      const sim::Report report = sim::shrunk(scenario, failure);
      entry = entry.with("steps", to_items(report.steps)).with("detail", report.failure.value_or(failure).detail);
      if (!keep.empty()) sim::play(scenario, fmt::format("{}/{}", keep, seed));
    }
    failures.push_back(entry);
  }
  return failures;
}

Json summary_of(const sim::Sweep& sweep, const Items& failures) {
  Members faults;
  for (std::size_t i = 0; i < sim::fault_names.size(); ++i)
    faults.emplace(sim::fault_names.at(i), sweep.total.faults.fired.at(i));
  Members systems;
  for (const auto& [system, seeds] : sweep.seeds_by_system) systems.emplace(system, seeds);
  return Json::object({{"seeds", sweep.seeds},
                       {"failed", sweep.failures.size()},
                       {"failures", failures},
                       {"systems", systems},
                       {"faults", faults},
                       {"records", sweep.total.records},
                       {"decisions", sweep.total.decisions},
                       {"writes", sweep.total.writes},
                       {"longestConvergenceSeconds", to_seconds(sweep.total.converged_in)},
                       {"digest", fmt::format("{:016x}", sweep.total.digest)}});
}

void print_steps(const Json& steps, Console& console) {
  for (const Json& step : steps.items()) console.line(console.paint(step.str()));
}

void print(const Json& summary, Console& console) {
  print_steps(summary["steps"], console);
  for (const Json& failure : summary["failures"].items()) {
    console.line(console.paint(
        fmt::format("Seed {} breaks the rule: {}", failure["seed"].integer(), failure["rule"].str()), Style::bad));
    console.line("  " + console.paint(failure["detail"].str()));
    if (failure["steps"]) console.line("  The fewest steps that were found to break it, by second:");
    print_steps(failure["steps"], console);
  }
  console.line();
  for (const auto& [name, count] : summary["faults"].members()) {
    if (count != 0) console.line(fmt::format("  {:<14}{:>10}", name, count.integer()));
  }
  console.line(
      fmt::format("{} records, {} decisions and {} writes. At rest within {:.1f} s of the last fault. Digest {}.",
                  summary["records"].integer(), summary["decisions"].integer(), summary["writes"].integer(),
                  summary["longestConvergenceSeconds"].real(), summary["digest"].str()));
  const std::int64_t seeds = summary["seeds"].integer();
  console.line(
      console.paint(fmt::format("{} seed{}, {} failed.", seeds, seeds == 1 ? "" : "s", summary["failed"].integer()),
                    summary["failed"] == 0 ? Style::good : Style::bad));
}

}  // namespace

int simulate_command(const SimulateOptions& options, Console& console) {
  sim::SweepOptions range = sweep_options(options);
  check_keep(options.keep);
  log::configure(log::Level::off, log::Format::text);
  sim::Sweep sweep;
  Json steps;
  if (options.seeds.empty()) {
    const sim::Scenario scenario = sim::scenario_for(range.first, range.systems);
    const sim::Report report = sim::play(scenario, options.keep);
    sweep.add(scenario, report);
    steps = to_items(report.steps);
  } else {
    range.progress = [&](std::uint64_t done) { console.progress("Simulating", done, range.last - range.first + 1); };
    sweep = sim::sweep(range);
  }
  const Items failures = explain_failures(sweep, range, options.seeds.empty() ? "" : options.keep, console);
  const Json summary = summary_of(sweep, failures).with("steps", steps);
  options.json ? console.json(summary) : print(summary, console);
  return failures.empty() ? 0 : 1;
}

Command describe_simulate() {
  const auto options = std::make_shared<SimulateOptions>();
  return {"simulate",
          "Run the operator against a simulated cluster with faults, and check its promises",
          {{"--seed", &options->seed, "N", "Play one seed, and list its steps"},
           {"--seeds", &options->seeds, "A..B", "Play these, both ends included; stops after 20 failures"},
           {.names = "--controllers",
            .target = &options->systems,
            .value_name = "NAME",
            .help = "Draw only from these systems; a seed then means something else",
            .commas = true},
           {"--threads", &options->threads, "N", "How many seeds are played at once; by default one for each core"},
           {"--keep", &options->keep, "DIR", "Leave the journal here; for a range, those of failed seeds in DIR/SEED"},
           {"--json", &options->json, "", "Print JSON"}},
          [options] {
            Console console = Console::standard();
            return simulate_command(*options, console);
          },
          "Exits with 0 if every seed passes, 1 if any fails, and 2 for a wrong flag."};
}

}  // namespace reckon
