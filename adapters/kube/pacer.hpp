#pragma once

#include "events/time.hpp"

namespace reckon {

// Decides when the loop should nap rather than wake for each event.
//
// Being woken costs more CPU than handling a watch event does. So after a whole second of frequent wake-ups the loop
// lets events gather, and it goes back to answering at once when its naps mostly gather nothing.
class Pacer {
 public:
  static constexpr Duration nap = 5ms;

  bool pacing() const { return busy_windows_ >= windows_before_pacing; }

  // Reports the end of a sleep or a nap, and whether there was then something to do.
  void woke(Duration now, bool found_work) {
    if (now - window_start_ >= window) close_window(now);
    ++(found_work ? useful_ : wasted_);
  }

 private:
  static constexpr Duration window = 250ms;
  static constexpr int windows_before_pacing = 4;
  static constexpr double busy_wakes_per_second = 100;

  void close_window(Duration now) {
    const bool busy = useful_ > busy_wakes_per_second * to_seconds(now - window_start_) && wasted_ * 2 < useful_;
    busy_windows_ = busy ? busy_windows_ + (pacing() ? 0 : 1) : 0;
    window_start_ = now;
    useful_ = wasted_ = 0;
  }

  Duration window_start_{};
  int useful_ = 0;
  int wasted_ = 0;
  int busy_windows_ = 0;
};

}  // namespace reckon
