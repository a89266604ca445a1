#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "events/time.hpp"

namespace reckon::load {

// A histogram of waits, from a microsecond to a day, in constant memory.
class Latencies {
 public:
  Latencies();
  Latencies(Latencies&& other) noexcept;
  Latencies& operator=(Latencies&& other) noexcept;
  ~Latencies();

  void add(Duration wait);

  std::uint64_t count() const { return count_; }
  // The least wait that this share of all waits does not exceed: never too low, and at most 0.5% too high.
  // These two give nothing while there are no waits.
  std::optional<Duration> quantile(double share) const;
  std::optional<Duration> longest() const;

 private:
  struct Bins;
  std::unique_ptr<Bins> bins_;
  std::uint64_t count_ = 0;
  Duration longest_{};
};

}  // namespace reckon::load
