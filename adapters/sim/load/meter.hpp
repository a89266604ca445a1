// The arithmetic of one measured stretch of a run.
#pragma once

#include <vector>

#include "adapters/sim/load/latencies.hpp"
#include "adapters/sim/load/report/result.hpp"
#include "adapters/sim/load/target.hpp"

namespace reckon::load {

// Times are the loop's uptime.
class Meter {
 public:
  // The series gets a point for each sample, but at most one in each `interval`.
  Meter(Duration now, const Sample& first, Duration interval);

  void sent(Duration lag);
  void answered(Duration latency);
  void sampled(Duration now, const Sample& sample);

  Duration began() const { return began_; }
  const Latencies& latencies() const { return latencies_; }
  const std::vector<Point>& series() const { return series_; }

  // Counts are those up to the latest sample. Rates are taken over the time until `busy_until`, which leaves out the
  // wait for quiet. `empty` is the operator before its first object.
  Figures figures(Duration busy_until, std::uint64_t objects, const Sample& empty) const;

 private:
  void add_point(Duration now);

  Duration began_;
  Duration interval_;
  Sample first_;
  Sample last_;
  std::optional<std::uint64_t> peak_bytes_;
  std::uint64_t edits_ = 0;
  Duration longest_lag_{};
  Latencies latencies_;

  std::vector<Point> series_;
  struct {
    Duration began{};
    Sample first;
    std::uint64_t edits = 0;
    Latencies latencies;
  } point_;  // The one that is being gathered.
};

}  // namespace reckon::load
