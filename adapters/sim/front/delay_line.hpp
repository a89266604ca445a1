#pragma once

#include <deque>
#include <functional>

#include "adapters/kube/scoped.hpp"

namespace reckon::sim {

// Runs each task a fixed time after it was given, in order, with one timer for them all. Tasks that have not run when
// it is destroyed never do.
class DelayLine {
 public:
  DelayLine(Loop& loop, Duration delay) : loop_(loop), delay_(delay), timer_(loop) {}

  void push(std::function<void()> task);  // With no delay, it runs the task at once.

 private:
  struct Entry {
    Duration due{};
    std::function<void()> task;
  };

  void run_due();

  Loop& loop_;
  Duration delay_;
  std::deque<Entry> entries_;
  ScopedTimer timer_;
};

}  // namespace reckon::sim
