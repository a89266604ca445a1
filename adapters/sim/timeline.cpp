#include "adapters/sim/timeline.hpp"

namespace reckon::sim {

void Timeline::after(Duration delay, std::function<void()> task) {
  tasks_.emplace(elapsed_ + std::max(delay, Duration()), std::move(task));
}

void Timeline::run_until(Duration end) {
  while (!tasks_.empty() && tasks_.begin()->first <= end) {
    if (++tasks_run_ > max_tasks) throw std::runtime_error("the simulation has taken two million steps");
    auto due = tasks_.extract(tasks_.begin());
    elapsed_ = due.key();
    due.mapped()();
  }
  elapsed_ = std::max(elapsed_, end);
}

TimerId ProcessLoop::after(Duration delay, std::function<void()> task) {
  const TimerId timer{++last_id_};
  if (halted_) return timer;
  tasks_.emplace(timer, std::move(task));
  timeline_.after(delay, [this, timer] { run(timer); });
  return timer;
}

void ProcessLoop::run(TimerId timer) {
  if (freezes_ > 0) return overdue_.push_back(timer);
  auto task = tasks_.extract(timer);
  if (!task) return;
  task.mapped()();
  if (between_tasks) between_tasks();
}

void ProcessLoop::freeze(Duration time) {
  ++freezes_;
  timeline_.after(time, [this] { thaw(); });
}

void ProcessLoop::thaw() {
  --freezes_;
  for (const TimerId timer : std::exchange(overdue_, {})) run(timer);
}

void ProcessLoop::halt() {
  halted_ = true;
  tasks_.clear();
}

}  // namespace reckon::sim
