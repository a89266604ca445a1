#include "adapters/sim/load/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "adapters/sim/load/report/figures.hpp"
#include "replay/summary.hpp"

namespace reckon::load {
namespace {

constexpr double noise = 0.05;  // A smaller change is called neither better nor worse.
constexpr std::size_t most_named = 20;

std::string change_text(std::optional<double> change) {
  if (!change) return "from 0";
  if (*change == 0) return "same";
  if (*change >= 9) return format_quantity(*change + 1, Unit::times);
  return fmt::format("{:+.1f}%", *change * 100);
}

void add_change(Row& row, const Description& description, double before, double now) {
  const std::optional<double> change = relative_change(before, now);
  row.before = format_quantity(before, description.unit);
  row.remark = change_text(change);
  if (description.better == Better::neither || (change && std::abs(*change) < noise)) return;
  const bool better = (now < before) == (description.better == Better::lower);
  row.tone = better ? Tone::good : Tone::bad;
  row.remark += better ? " better" : " worse";
}

Row step_row(const Step& step) {
  return {.group = "Steps",
          .label = "p99 at " + format_quantity(step.rate, Unit::per_second),
          .value = step.p99 ? format_quantity(to_seconds(*step.p99), Unit::seconds) : "none",
          .remark = step.kept ? "kept" : "missed",
          .tone = step.kept ? Tone::good : Tone::bad};
}

std::vector<std::string> faults_of(const Verdict& verdict) {
  std::vector<std::string> faults;
  if (!verdict.failure.empty()) faults.push_back("The run broke off: " + verdict.failure);
  if (!verdict.replay_failure.empty()) faults.push_back("The journal does not replay: " + verdict.replay_failure);
  const std::uint64_t count = std::max<std::uint64_t>(verdict.wrong_count, verdict.wrong.size());
  if (count == 0) return faults;
  const std::size_t named = std::min(verdict.wrong.size(), most_named);
  faults.push_back(fmt::format("{} did not reach the right state{}", counted(count, "object"),
                               named != 0 && named < count ? fmt::format("; the first {} follow.", named) : "."));
  for (std::size_t index = 0; index < named; ++index)
    faults.push_back(fmt::format("{}: {}", verdict.wrong[index].object, verdict.wrong[index].why));
  return faults;
}

Table table_of(const ScenarioResult& scenario, const Comparison& comparison) {
  Table table{.name = scenario.name,
              .load = describe(scenario.shape),
              .faults = faults_of(scenario.verdict),
              .warnings = comparison.warnings,
              .notes = scenario.notes};
  for (const Description& description : all_figures()) {
    const std::optional<double> now = scenario.figures[description.figure];
    if (!now) continue;
    Row& row = table.rows.emplace_back(
        Row{description.group, std::string(description.label), format_quantity(*now, description.unit)});
    if (const std::optional<double> before = comparison.before[description.figure]) {
      add_change(row, description, *before, *now);
      table.compared = true;
    }
  }
  for (const Step& step : scenario.steps) table.rows.push_back(step_row(step));
  return table;
}

}  // namespace

std::vector<Table> tabulate(const Result& result, const std::optional<Baseline>& baseline) {
  std::vector<Table> tables;
  tables.reserve(result.scenarios.size());
  for (const ScenarioResult& scenario : result.scenarios)
    tables.push_back(table_of(scenario, baseline ? compare(result, tables.size(), *baseline) : Comparison()));
  return tables;
}

std::string conclusion(const Result& result) {
  if (!result.counts()) return "This run does not count.";
  const bool replayed = std::any_of(result.scenarios.begin(), result.scenarios.end(), [](const ScenarioResult& one) {
    return one.figures[Figure::replayed_decisions] || one.figures[Figure::replay_cpu];
  });
  return fmt::format("Every object reached its right state{}.", replayed ? ", and the journal replays" : "");
}

}  // namespace reckon::load
