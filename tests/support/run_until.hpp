#pragma once

#include <functional>
#include <stdexcept>

#include "adapters/kube/event_loop.hpp"

namespace reckon {

// Runs the real loop. Throws if the condition stays false for a minute.
inline void run_until(EventLoop& loop, const std::function<bool()>& condition) {
  const Duration limit = loop.uptime() + 60s;
  while (!condition()) {
    if (loop.uptime() > limit) throw std::runtime_error("the awaited condition never held");
    loop.after(2ms, [&loop] { loop.stop(); });
    loop.run();
  }
}

}  // namespace reckon
