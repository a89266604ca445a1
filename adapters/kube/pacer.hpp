#pragma once

#include <algorithm>

#include "events/time.hpp"

namespace reckon {

// Decides when the loop should nap rather than wake for each event, and for how long.
//
// Being woken, with cold caches, costs more CPU than handling a watch event does. So after a whole second of frequent
// wake-ups the loop lets events gather, and it goes back to answering at once when its naps mostly gather nothing.
// A nap is half of what the API server takes to answer: a busy server hides a long one.
class Pacer {
 public:
  static constexpr Duration shortest_nap = 5ms;
  static constexpr Duration longest_nap = 200ms;

  bool pacing() const { return busy_for_ >= busy_before_pacing; }
  Duration nap() const { return std::clamp(round_trip_ / 2, shortest_nap, longest_nap); }

  // Reports the end of a sleep or a nap, and whether there was then something to do.
  void woke(Duration now, bool found_work) {
    if (now - window_start_ >= std::max(shortest_window, 8 * nap())) close_window(now);
    ++(found_work ? useful_ : wasted_);
  }

  // One very slow answer, as from a hanging webhook, must not count for many.
  void answered_after(Duration round_trip) { round_trip_ += (std::min(round_trip, 4 * longest_nap) - round_trip_) / 8; }

 private:
  static constexpr Duration shortest_window = 250ms;
  static constexpr Duration busy_before_pacing = 1s;

  // Busy means a wake-up for at least every second nap.
  void close_window(Duration now) {
    const Duration window = now - window_start_;
    const bool busy = 2 * useful_ * nap() > window && wasted_ * 2 < useful_;
    busy_for_ = busy ? busy_for_ + window : 0s;
    if (useful_ * 1s < window) round_trip_ = 0s;  // After a lull, what the server last took says nothing.
    window_start_ = now;
    useful_ = wasted_ = 0;
  }

  Duration round_trip_{};
  Duration window_start_{};
  Duration busy_for_{};
  int useful_ = 0;
  int wasted_ = 0;
};

}  // namespace reckon
