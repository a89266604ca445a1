#include "adapters/sim/simulation.hpp"

#include <fmt/core.h>

#include <numeric>

#include "actors/systems.hpp"
#include "adapters/sim/ending.hpp"
#include "adapters/sim/workloads/meddling.hpp"
#include "events/merge_patch.hpp"
#include "replay/verify.hpp"

namespace reckon::sim {
namespace {

constexpr int tries_for_a_step = 4;
constexpr int most_clearings = 4;

std::string perform_one(const std::vector<Action>& actions, Random& random) {
  const auto add_weight = [](std::size_t sum, const Action& action) { return sum + action.weight; };
  std::size_t draw = random.below(std::accumulate(actions.begin(), actions.end(), std::size_t{0}, add_weight));
  auto action = actions.begin();
  for (; draw >= action->weight; ++action) draw -= action->weight;
  return action->perform(random);
}

class Run {
 public:
  Run(const Scenario& scenario, Report& report)
      : scenario_(scenario), report_(report), universe_(scenario), random_(scenario.seed) {}

  void play(const std::string& directory) {
    prepare(directory);
    for (const Step& step : scenario_.steps) take(step);
    calm_down();
    check_same_end(scenario_, universe_);
    check_rest(scenario_, universe_, random_);
    for (Replica& replica : universe_.replicas) replica.stop();
    for (const Replica& replica : universe_.replicas) check_journals(replica);
  }

  // Also after a failure, so that a journal that is kept has all up to it.
  void sum_up() {
    for (Replica& replica : universe_.replicas) {
      replica.abandon();
      for (const Disk& disk : replica.disks()) {
        report_.records += disk.records().size();
        for (const Fact& record : disk.records())
          report_.digest = Random(report_.digest ^ encode(*record).hash()).next();
      }
    }
    report_.faults = universe_.stage.faults;
    report_.writes = universe_.referee.writes();
  }

 private:
  void prepare(const std::string& directory) {
    create(universe_.stage.server, "Namespace", team, {});
    Json settings = Json::object();
    for (const auto& workload : universe_.workloads) {
      settings = apply_merge_patch(settings, workload->prepare(random_).or_else(Json::object()));
      if (!random_.one_in(4)) note(workload->create(random_, any_name(random_)));
      for (const auto& more : {common_actions(universe_.stage, *workload), workload->actions()})
        user_actions_.insert(user_actions_.end(), more.begin(), more.end());
    }
    universe_.install(settings_with(settings), scenario_.elects, directory);
    fault_actions_ = fault_actions(universe_.installation());
  }

  void take(const Step& step) {
    universe_.stage.timeline.run_until(step.at);
    // Delays start afresh at each step, so that leaving out one step disturbs the others little.
    universe_.stage.random = Random(~step.salt);
    Random random(step.salt);
    for (int i = 0; i < tries_for_a_step; ++i) {
      if (note(perform_one(step.is_fault ? fault_actions_ : user_actions_, random))) return;
    }
  }

  bool note(const std::string& done) {
    if (!done.empty())
      report_.steps.push_back(fmt::format("{:8.3f}  {}", to_seconds(universe_.stage.timeline.elapsed()), done));
    return !done.empty();
  }

  void calm_down() {
    Timeline& timeline = universe_.stage.timeline;
    timeline.run_until(timeline.elapsed() + 5s);  // For the mishaps that wait for a request.
    universe_.weather.mishaps.clear();
    timeline.run_until(universe_.weather.clears_at);
    // A pod that replaces an obstacle may be one itself.
    for (int i = 0; i < most_clearings; ++i) {
      const bool cleared = clear_obstacles(universe_.stage, universe_.workloads, i > 0);
      if (cleared) note("delete what users have left in the way");
      if (!cleared && i > 0) break;
      report_.converged_in = std::max(report_.converged_in, universe_.settle());
    }
  }

  void check_journals(const Replica& replica) {
    for (const Disk& disk : replica.disks()) report_.decisions += check_replay(disk);
    if (replica.disks().empty() || replica.disks().back().directory().empty()) return;
    const Disk& disk = replica.disks().back();
    const ReplayVerdict verdict = verify(JournalReader::open(disk.directory()), find_actor_kind);
    if (verdict.diverged > 0 || verdict.records != disk.records().size())
      throw Violation(rule::replays, fmt::format("not from {}", disk.directory()));
  }

  const Scenario& scenario_;
  Report& report_;
  Universe universe_;
  Random random_;
  std::vector<Action> user_actions_;
  std::vector<Action> fault_actions_;
};

}  // namespace

Report play(const Scenario& scenario, const std::string& directory) {
  Report report;
  Run run(scenario, report);
  try {
    run.play(directory);
  } catch (const Violation& violation) {
    report.failure = {std::string(violation.rule), violation.what()};
  } catch (const StoreError&) {
    throw;  // A fault of the real disk.
  } catch (const std::exception& error) {
    report.failure = {std::string(rule::no_error), error.what()};
  }
  run.sum_up();
  return report;
}

Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& fails) {
  const auto take_if_failing = [&](Scenario smaller) {
    const bool failing = fails(smaller);
    if (failing) scenario = std::move(smaller);
    return failing;
  };
  for (bool smaller = true; smaller;) {
    smaller = false;
    for (bool Scenario::*feature : {&Scenario::elects, &Scenario::has_webhook, &Scenario::slow}) {
      Scenario without = scenario;
      if (std::exchange(without.*feature, false)) smaller |= take_if_failing(std::move(without));
    }
    for (std::size_t i = scenario.steps.size(); i-- > 0;) {
      Scenario without = scenario;
      without.steps.erase(without.steps.begin() + static_cast<std::ptrdiff_t>(i));
      smaller |= take_if_failing(std::move(without));
    }
  }
  return scenario;
}

}  // namespace reckon::sim
