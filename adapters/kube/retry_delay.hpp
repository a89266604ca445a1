#pragma once

#include <algorithm>

#include "actors/engine/ports.hpp"

namespace reckon {

// Exponential back-off with up to 100% of jitter. It starts again from `first` after `calm` with no failure.
class RetryDelay {
 public:
  RetryDelay(Loop& loop, Duration first, Duration calm) : loop_(loop), first_(first), calm_(calm) {}

  // Counts a failure. `ceiling` bounds the delay before jitter; the server's `retry_after` is a floor.
  Duration next(Duration ceiling, Duration retry_after = {}) {
    constexpr Duration longest_retry_after = 5min;
    const Duration now = loop_.uptime();
    step_ = std::min(ceiling, now - retried_at_ >= calm_ ? first_ : std::max(first_, 2 * step_));
    const Duration jitter(loop_.random() % static_cast<std::uint64_t>(step_.count()));
    const Duration delay = std::max(step_, std::min(retry_after, longest_retry_after)) + jitter;
    retried_at_ = now + delay;
    return delay;
  }

 private:
  Loop& loop_;
  Duration first_, calm_;
  Duration step_{}, retried_at_{};
};

}  // namespace reckon
