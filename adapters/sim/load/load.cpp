#include "adapters/sim/load/load.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reckon::load {
namespace {

constexpr std::size_t most_named = 100;

// Adds the result of each scenario as it begins, but for the first, which is there.
void play_all(Driver& driver, Load& load, std::vector<ScenarioResult>& results) {
  const std::vector<ScenarioResult> outline = load.outline();
  try {
    for (std::size_t index = 0; index < outline.size(); ++index) {
      if (index > 0) results.push_back(outline[index]);
      load.play(index, results.back());
    }
  } catch (const Unconverged&) {
    Verdict& verdict = results.back().verdict;
    verdict.wrong_count = load.judge().unsettled();
    verdict.wrong = load.judge().wrong(most_named);
    if (verdict.wrong_count == 0)
      verdict.failure = "The cluster has not answered every edit, or the controller has not come to rest";
  }
  driver.announce("Stopping");
}

// The operator's first start is left out of the live run.
void note_replay(const Audit& audit, const Sample& empty, const Sample& total, ScenarioResult& result) {
  result.verdict.replay_failure = audit.failure;
  if (!audit.failure.empty()) return;
  result.figures.set(Figure::replay_cpu, audit.cpu);
  result.figures.set(Figure::replayed_decisions, static_cast<double>(audit.decisions));
  if (!total.cpu || !total.decisions) return;
  const double share =
      audit.is_whole ? 1 : static_cast<double>(audit.decisions) / static_cast<double>(*total.decisions);
  const double live = to_seconds(*total.cpu - empty.cpu.value_or(0s)) * share;
  result.figures.set(Figure::live_cpu, live);
  result.figures.set(Figure::replay_speedup, live / to_seconds(audit.cpu));
  if (!audit.is_whole) {
    result.notes.push_back(fmt::format(
        "Retention has kept {:.0f}% of the decisions, so replay is compared with that share of the CPU.", share * 100));
  }
}

void note_claims(const Latencies& delays, std::size_t deleted, const Audit& audit, ScenarioResult& result) {
  result.figures.set(Figure::claim_to_decisions, delays.quantile(0.5));
  if (delays.count() == deleted) return;
  const std::string finding =
      fmt::format("The journal has the users' decisions for only {} of {} deleted claims", delays.count(), deleted);
  if (audit.is_whole && audit.failure.empty()) {
    result.verdict.failure = finding;
  } else {
    result.notes.push_back(finding + '.');
  }
}

void audit_all(Driver& driver, const Load& load, const Auditor& auditor, std::vector<ScenarioResult>& results) {
  std::vector<ClaimDeletion> deletions;
  std::vector<std::size_t> ends;  // Of each scenario's deletions.
  for (std::size_t index = 0; index < results.size(); ++index) {
    for (ClaimDeletion& deletion : load.claim_deletions(index)) deletions.push_back(std::move(deletion));
    ends.push_back(deletions.size());
  }
  const Sample total = driver.sample();
  Audit audit = auditor(driver.stop_operator(), deletions);
  note_replay(audit, driver.empty_operator(), total, results.back());

  audit.claim_delays.resize(deletions.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::size_t begin = index == 0 ? 0 : ends[index - 1];
    Latencies delays;
    for (std::size_t i = begin; i < ends[index]; ++i) {
      if (audit.claim_delays[i]) delays.add(*audit.claim_delays[i]);
    }
    note_claims(delays, ends[index] - begin, audit, results[index]);
  }
}

}  // namespace

std::vector<ScenarioResult> run_load(Driver& driver, Load& load, const Auditor& auditor) {
  std::vector results{load.outline().front()};
  try {
    driver.start(load.kinds(), load.judge());
    play_all(driver, load, results);
    if (driver.owns_operator()) audit_all(driver, load, auditor, results);
  } catch (const std::exception& error) {
    results.back().verdict.failure = error.what();
  }
  driver.finish();
  if (results.size() < load.outline().size()) results.back().notes.emplace_back("The later scenarios were not run.");
  return results;
}

}  // namespace reckon::load
