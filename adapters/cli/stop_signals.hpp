#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace reckon {

// Turns the first SIGTERM, SIGINT or SIGHUP into a call, on a thread of its own. A second ends the process at once.
class StopSignals {
 public:
  static void block();  // Before any other thread starts, so that they all inherit it.

  explicit StopSignals(std::function<void()> on_stop);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

 private:
  std::atomic<bool> ending_ = false;
  std::thread thread_;
};

}  // namespace reckon
