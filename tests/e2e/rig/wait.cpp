#include "tests/e2e/rig/wait.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

namespace reckon::rig {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> signalled = false;

// Short waits end promptly, and long ones leave the processor to what they wait for.
void rest(Clock::time_point began) {
  if (interrupted()) throw RigError("interrupted");
  std::this_thread::sleep_for(std::clamp<Clock::duration>((Clock::now() - began) / 10, 5ms, 250ms));
}

}  // namespace

void eventually(const std::string& what, const std::function<bool()>& holds, Duration limit) {
  std::string failure;
  for (const auto began = Clock::now();; rest(began)) {
    const bool last_try = Clock::now() - began > limit;
    try {
      if (holds()) return;
      failure.clear();
    } catch (const TransientError& error) {
      failure = std::string(": ") + error.what();
    }
    if (last_try) break;
  }
  throw RigError("gave up after " + std::to_string(limit / 1s) + " s of waiting until " + what + failure);
}

void consistently(const std::string& what, const std::function<bool()>& holds, Duration period) {
  for (const auto began = Clock::now();; rest(began)) {
    const bool last_try = Clock::now() - began > period;
    if (!holds()) throw RigError("it is no longer so that " + what);
    if (last_try) return;
  }
}

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, [](int) { signalled = true; });
}

bool interrupted() { return signalled; }

}  // namespace reckon::rig
