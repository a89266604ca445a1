// What the load tester measured. The table, the JSON and the page are made from this alone.
//
// Every quantity is in seconds or bytes. What a run could not know is left out, and is then shown nowhere.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "events/time.hpp"

namespace reckon::load {

// In the order in which they are shown. figures.cpp has the name, label and unit of each.
enum class Figure : std::uint8_t {
  objects,  // What "per object" divides by.
  edits,    // Sent by the driver.
  events,
  events_per_second,
  decisions,
  decisions_per_second,
  time_to_converge,

  latency_p50,  // From when an edit was due to the first write that it caused.
  latency_p99,
  latency_p999,
  latency_max,
  latency_count,
  driver_lag,  // The longest that an edit was sent after it was due.

  first_write_idle,  // Of one more object.
  first_write_in_fan_out,
  first_write_after_restart,
  claim_to_decisions,  // From a claim's deletion until its last user has decided.
  restart_to_ready,
  restart_writes,
  highest_rate,  // Edits a second that kept the p99.

  cpu,
  cpu_per_event,
  cpu_per_object,

  memory_empty,  // Resident, before the first object.
  memory_peak,
  memory_per_object,

  writes,
  writes_per_object,
  refused_writes,
  journal_bytes,
  journal_bytes_per_object,

  live_cpu,  // Of all the work that the replay repeats.
  replay_cpu,
  replay_speedup,  // Live CPU over replay CPU.
  replayed_decisions,
};

class Figures {
 public:
  // One that is not finite, as after a division by zero, stays absent.
  void set(Figure figure, double value) {
    if (std::isfinite(value)) values_[figure] = value;
  }
  void set(Figure figure, Duration value) { set(figure, to_seconds(value)); }
  template <class Value>
  void set(Figure figure, const std::optional<Value>& value) {
    if (value) set(figure, *value);
  }

  std::optional<double> operator[](Figure figure) const {
    const auto found = values_.find(figure);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::map<Figure, double> values_;
};

// What shaped a scenario's load. Two runs compare fairly if these are equal. Leave out what does not apply.
struct Shape {
  std::string system;
  std::optional<std::uint64_t> count;
  std::optional<double> rate;  // Edits a second.
  std::optional<Duration> duration;
  std::optional<std::uint64_t> threads;
  std::optional<Duration> api_latency;
  std::optional<std::uint64_t> seed;
  std::optional<Duration> p99_limit;  // Of saturate.
  std::string capture;                // --from
  std::optional<double> speed;
  std::string context;  // Empty for the in-memory cluster.
};

struct Verdict {
  struct Wrong {
    std::string object;  // Its key.
    std::string why;
  };

  std::uint64_t wrong_count = 0;  // Objects that did not reach their right state.
  std::vector<Wrong> wrong;       // The first of them; a hundred are enough.
  std::string replay_failure;     // Why the journal does not replay.
  std::string failure;            // Why the run broke off.

  bool counts() const { return wrong_count == 0 && wrong.empty() && replay_failure.empty() && failure.empty(); }
};

// One rate that saturate tried.
struct Step {
  double rate = 0;
  std::optional<Duration> p99;
  bool kept = false;  // Whether the p99 was within the limit.
};

// One interval of a scenario. Add one for each sample: long runs are thinned out when they are shown.
struct Point {
  double seconds = 0;  // The interval's end, since the scenario began.
  std::optional<double> edits_per_second;
  std::optional<double> events_per_second;
  std::optional<double> decisions_per_second;
  std::optional<double> writes_per_second;
  std::optional<double> latency_p50_seconds;  // Of the writes in this interval.
  std::optional<double> latency_p99_seconds;
  std::optional<double> resident_bytes;
  std::optional<double> journal_bytes;
};

struct ScenarioResult {
  std::string name;  // "burst"
  Shape shape;
  Verdict verdict;
  Figures figures;
  std::vector<Step> steps;
  std::vector<Point> series;
  std::vector<std::string> notes;  // Sentences on what limits the figures' meaning.
};

// One invocation: its scenarios, in the order in which they ran on one population. The journal is replayed once, so
// the replay's verdict and figures belong to the last of them.
struct Result {
  std::string version;  // Of reckon.
  Instant started;
  std::uint64_t cores = 0;
  std::vector<ScenarioResult> scenarios;

  bool counts() const {
    for (const ScenarioResult& scenario : scenarios) {
      if (!scenario.verdict.counts()) return false;
    }
    return !scenarios.empty();
  }
};

}  // namespace reckon::load
