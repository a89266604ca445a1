#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "events/time.hpp"

namespace reckon {

// Decides how long a connection of watches is left unread, so that its events arrive in groups.
//
// When many pods start, their events come for minutes, one every few milliseconds. Taken in groups they share a
// wake-up and a sync, and the steps of one pod make one decision. One person's start never lasts long enough to count.
class Gatherer {
 public:
  static constexpr Duration longest_rest = 200ms;

  Duration rest() const { return rest_; }

  void heard(Duration now, std::size_t bytes) {
    if (now - std::exchange(last_heard_, now) > rest_ + longest_gap) start_window(now, 0s);
    bytes_ += static_cast<std::int64_t>(bytes);
    const Duration window = now - window_start_;
    if (window < shortest_window) return;
    const bool busy = bytes_ * 1s >= busy_bytes_a_second * window;
    start_window(now, busy ? std::min(window * group_bytes / bytes_, longest_rest) : 0s);
  }

 private:
  static constexpr Duration longest_gap = 150ms;
  static constexpr Duration shortest_window = 1s;
  static constexpr std::int64_t busy_bytes_a_second = 64 << 10;
  // A larger group saves no more, and would fill the socket and hold the server up.
  static constexpr std::int64_t group_bytes = 256 << 10;

  void start_window(Duration now, Duration rest) {
    window_start_ = now;
    bytes_ = 0;
    rest_ = rest;
  }

  Duration rest_{};
  Duration last_heard_{};
  Duration window_start_{};
  std::int64_t bytes_ = 0;
};

}  // namespace reckon
