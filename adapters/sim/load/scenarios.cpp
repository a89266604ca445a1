#include "adapters/sim/load/scenarios.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "adapters/sim/load/churn.hpp"
#include "adapters/sim/load/saturation.hpp"

namespace reckon::load {
namespace {

// Newcomers come far enough apart to be no load themselves.
constexpr std::size_t idle_newcomers = 9;
constexpr std::size_t newcomers_after_restart = 3;
constexpr std::size_t least_newcomers_in_fan_out = 5;
constexpr std::size_t subjects_per_newcomer = 100;
constexpr Duration newcomer_interval = 100ms;
constexpr Duration fan_out_head_start = 10ms;  // For the controller to hear of the edit.

constexpr Duration silence_beyond_holds = 5500ms;

constexpr std::size_t most_deleted_claims = 30;
constexpr double claims_per_second = 10;

std::vector<Errand> errands_of(std::vector<Edit> edits) {
  std::vector<Errand> errands;
  errands.reserve(edits.size());
  for (Edit& edit : edits) errands.push_back({std::move(edit)});
  return errands;
}

class SyntheticLoad final : public Load {
 public:
  SyntheticLoad(Driver& driver, const Recipe& recipe, std::vector<Act> acts)
      : driver_(driver),
        recipe_(recipe),
        acts_(std::move(acts)),
        population_(driver, recipe, acts_.front().shape.count.value()),
        churn_(driver, population_, recipe.traits, acts_.front().shape.seed.value_or(0)) {}

  std::vector<std::string> kinds() const override { return population_.kinds(); }
  Judge& judge() override { return population_; }

  std::vector<ScenarioResult> outline() const override {
    std::vector<ScenarioResult> results;
    results.reserve(acts_.size());
    for (const Act& act : acts_) results.push_back({std::string(name_of(act.scenario)), act.shape});
    return results;
  }

  void play(std::size_t index, ScenarioResult& result) override {
    const Scenario scenario = acts_.at(index).scenario;
    if (index == 0) set_up(scenario);
    if (population_.remove_newcomers()) driver_.settle();
    switch (scenario) {
      case Scenario::burst:
        return burst(result);
      case Scenario::churn:
        return churn(result);
      case Scenario::fan_out:
        return fan_out(result);
      case Scenario::claim_deletion:
        return delete_claims(deletions_[index], result);
      case Scenario::restart:
        return restart(result);
      case Scenario::saturate:
        return saturate(result);
    }
  }

  std::vector<ClaimDeletion> claim_deletions(std::size_t index) const override {
    const auto found = deletions_.find(index);
    return found == deletions_.end() ? std::vector<ClaimDeletion>() : found->second;
  }

 private:
  void set_up(Scenario first) {
    driver_.announce("Making namespaces", population_.namespaces());
    for (std::size_t ns = 0; ns < population_.namespaces(); ++ns) {
      driver_.pace(driver_.now());
      driver_.send(errands_of(recipe_.for_namespace(recipe_.ground.namespace_name(ns))));
    }
    driver_.drain();
    driver_.send(errands_of(recipe_.for_all()));
    driver_.drain();
    if (first != Scenario::burst) populate("Populating", std::nullopt);
    driver_.settle();
  }

  // Returns when the last was due.
  Duration populate(const std::string& label, std::optional<double> rate) {
    driver_.announce(label, population_.size());
    const Duration began = driver_.now();
    Duration due = began;
    for (std::size_t place = 0; place < population_.size(); ++place) {
      if (rate) due = began + offset_of(place, *rate);
      driver_.pace(due);
      population_.create(place, due);
    }
    return due;
  }

  void record(const Meter& meter, Duration busy_until, ScenarioResult& result) const {
    result.figures = meter.figures(busy_until, population_.size(), driver_.empty_operator());
    result.series = meter.series();
  }

  // A scenario that is cut short does not count, but its figures may show what went wrong.
  void record_if_cut_short(const Meter& meter, ScenarioResult& result, const std::function<void()>& play) const {
    try {
      play();
    } catch (...) {
      record(meter, std::max(driver_.busy_until(), meter.began()), result);
      throw;
    }
  }

  // `send` returns when its last edit was due.
  void converge(const Meter& meter, ScenarioResult& result, const std::function<Duration()>& send) {
    Duration last_due{};
    record_if_cut_short(meter, result, [&] {
      last_due = send();
      driver_.settle();
    });
    record(meter, population_.converged_at(), result);
    result.figures.set(Figure::time_to_converge, population_.converged_at() - last_due);
  }

  // Where no object has to change, only silence ends a scenario, and a status that is held back must not escape it.
  void outwait_holds(const Meter& meter, ScenarioResult& result) {
    record_if_cut_short(meter, result, [&] {
      driver_.settle();
      driver_.sleep_until(driver_.busy_until() + silence_beyond_holds - Driver::quiet_time);
      driver_.settle();
    });
  }

  void burst(ScenarioResult& result) {
    const std::shared_ptr<Meter> meter = driver_.measure();
    converge(*meter, result, [&] { return populate("burst", result.shape.rate); });
  }

  void churn(ScenarioResult& result) { churn_at("churn", result.shape.rate.value(), result); }

  void churn_at(const std::string& label, double rate, ScenarioResult& result) {
    const Duration duration = result.shape.duration.value();
    driver_.announce(label, edits_in(rate, duration));
    const std::shared_ptr<Meter> meter = driver_.measure(duration);
    converge(*meter, result, [&] { return churn_.play(rate, duration); });
  }

  // The figures are those of the best step, and the series is of the whole search.
  void saturate(ScenarioResult& result) {
    const Duration limit = result.shape.p99_limit.value();
    const double ceiling = rate_ceiling(population_.size(), limit);
    const std::shared_ptr<Meter> whole = driver_.measure(result.shape.duration.value());
    std::optional<double> lag_of_miss;
    while (const std::optional<double> rate = next_rate(result.shape.rate.value(), ceiling, result.steps)) {
      ScenarioResult step{.shape = result.shape};
      record_if_cut_short(*whole, result,
                          [&] { churn_at(fmt::format("saturate at {:.0f} a second", *rate), *rate, step); });
      std::optional<Duration> p99;
      if (const std::optional<double> seconds = step.figures[Figure::latency_p99])
        p99 = std::chrono::round<Duration>(std::chrono::duration<double>(*seconds));
      const bool kept = p99 && *p99 <= limit;
      result.steps.push_back({*rate, p99, kept});
      if (kept) {
        result.figures = step.figures;
        result.figures.set(Figure::highest_rate, *rate);
      } else {
        lag_of_miss = step.figures[Figure::driver_lag];
      }
    }
    result.series = whole->series();
    if (!result.figures[Figure::highest_rate]) result.notes.emplace_back("No rate that was tried kept the p99.");
    if (result.figures[Figure::highest_rate] == ceiling)
      result.notes.emplace_back("This is the highest rate that so few objects can show; try a larger --count.");
    if (lag_of_miss > to_seconds(limit) / 2)
      result.notes.emplace_back("At the next rate, edits were sent late: the limit is the cluster's or the driver's.");
  }

  // Adds newcomers for as long as `goes_on` says so, and at least one.
  template <class Condition>
  void add_newcomers(std::size_t most, Condition goes_on) {
    for (std::size_t added = 0; added < most && (added == 0 || goes_on()); ++added) {
      population_.add_newcomer();
      driver_.sleep_until(driver_.now() + newcomer_interval);
    }
  }

  // Measured once.
  std::optional<Duration> idle_first_write() {
    if (idle_first_write_) return idle_first_write_;
    driver_.announce("Timing new objects at rest");
    add_newcomers(idle_newcomers, [] { return true; });
    driver_.settle();
    idle_first_write_ = population_.first_writes().quantile(0.5);
    population_.remove_newcomers();
    driver_.settle();
    return idle_first_write_;
  }

  void record_newcomers(Figure figure, ScenarioResult& result) const {
    const Latencies& waits = population_.first_writes();
    result.figures.set(Figure::first_write_idle, idle_first_write_);
    result.figures.set(figure, waits.quantile(0.5));
    if (waits.count() < 2) return;
    result.notes.push_back(
        fmt::format("The first write of a new object is the median of {}; the slowest took {:.1f} ms.", waits.count(),
                    to_seconds(waits.longest().value()) * 1000));
  }

  void fan_out(ScenarioResult& result) {
    idle_first_write();
    driver_.announce("fan-out");
    const std::shared_ptr<Meter> meter = driver_.measure();
    converge(*meter, result, [&] {
      const Duration due = meter->began();
      driver_.pace(due);
      population_.change_all(due);
      driver_.drain();
      driver_.sleep_until(driver_.now() + fan_out_head_start);
      add_newcomers(std::max(least_newcomers_in_fan_out, population_.size() / subjects_per_newcomer),
                    [this] { return !population_.has_converged(); });
      return due;
    });
    record_newcomers(Figure::first_write_in_fan_out, result);
  }

  // The claims are put back afterwards, so that every subject must be right again, and other scenarios can follow.
  void delete_claims(std::vector<ClaimDeletion>& deletions, ScenarioResult& result) {
    const std::size_t claims = std::min(most_deleted_claims, population_.namespaces());
    const auto namespace_of = [&](std::size_t claim) { return claim * population_.namespaces() / claims; };
    driver_.announce("claim-deletion", claims);
    const std::shared_ptr<Meter> meter = driver_.measure();
    std::uint64_t users = 0;
    for (std::size_t claim = 0; claim < claims; ++claim) {
      const Duration due = meter->began() + offset_of(claim, claims_per_second);
      driver_.pace(due);
      const Instant sent = driver_.wall_time();
      const std::size_t ns = namespace_of(claim);
      deletions.push_back({population_.delete_shared_claim(ns, due), population_.subjects_in(ns), sent});
      users += deletions.back().users.size();
    }
    outwait_holds(*meter, result);
    // With no length there are no rates: its few decisions take far less than the time between two samples.
    record(*meter, meter->began(), result);
    result.notes.push_back(fmt::format("Claims deleted: {}, with {} users in all.", claims, users));

    driver_.announce("Restoring claims");
    for (std::size_t claim = 0; claim < claims; ++claim) population_.restore_shared_claim(namespace_of(claim));
    driver_.settle();
  }

  // Twice: the first shows what a restart alone costs and writes, and the second how long a newcomer waits.
  void restart(ScenarioResult& result) {
    idle_first_write();
    driver_.announce("restart");
    const std::shared_ptr<Meter> meter = driver_.measure();
    driver_.restart_operator();
    const Duration ready = driver_.now();
    outwait_holds(*meter, result);
    record(*meter, driver_.busy_until(), result);
    result.figures.set(Figure::restart_to_ready, ready - meter->began());
    result.figures.set(Figure::time_to_converge, driver_.busy_until() - meter->began());
    result.figures.set(Figure::restart_writes, result.figures[Figure::writes]);

    driver_.announce("restart, with new objects");
    driver_.restart_operator();
    for (std::size_t added = 0; added < newcomers_after_restart; ++added) population_.add_newcomer();
    driver_.settle();
    record_newcomers(Figure::first_write_after_restart, result);
  }

  Driver& driver_;
  const Recipe& recipe_;
  std::vector<Act> acts_;
  Population population_;
  Churn churn_;
  std::optional<Duration> idle_first_write_;
  std::map<std::size_t, std::vector<ClaimDeletion>> deletions_;  // By act.
};

}  // namespace

std::unique_ptr<Load> synthetic_load(Driver& driver, const Recipe& recipe, std::vector<Act> acts) {
  return std::make_unique<SyntheticLoad>(driver, recipe, std::move(acts));
}

}  // namespace reckon::load
