#include "adapters/sim/front/delay_line.hpp"

namespace reckon::sim {

void DelayLine::push(std::function<void()> task) {
  if (delay_ <= 0s) return task();
  entries_.push_back({loop_.uptime() + delay_, std::move(task)});
  if (!timer_.pending()) timer_.start(delay_, [this] { run_due(); });
}

void DelayLine::run_due() {
  const Duration now = loop_.uptime();
  while (!entries_.empty() && entries_.front().due <= now) {
    const std::function<void()> task = std::move(entries_.front().task);
    entries_.pop_front();
    task();
  }
  if (!entries_.empty()) timer_.start(entries_.front().due - loop_.uptime(), [this] { run_due(); });
}

}  // namespace reckon::sim
