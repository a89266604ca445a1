// Simulated time, for the whole world and for one process in it.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "actors/engine/ports.hpp"
#include "adapters/sim/random.hpp"

namespace reckon::sim {

// Tasks run in the order of their times, and at one time in the order given.
class Timeline {
 public:
  Duration elapsed() const { return elapsed_; }
  Instant now() const { return from_unix_micros(1'800'000'000'000'000) + elapsed_; }

  void after(Duration delay, std::function<void()> task);
  // Throws std::runtime_error after `max_tasks` in all, since something is then going round in circles.
  void run_until(Duration end);

  static constexpr std::uint64_t max_tasks = 2'000'000;

 private:
  Duration elapsed_{};
  std::uint64_t tasks_run_ = 0;
  std::multimap<Duration, std::function<void()>> tasks_;
};

// The loop of one process, which can be frozen and killed. It must last as long as the timeline runs.
class ProcessLoop final : public Loop {
 public:
  // `skew` is what the machine's wall clock is off by.
  ProcessLoop(Timeline& timeline, Random& random, const Duration& skew)
      : timeline_(timeline), random_(random), skew_(skew) {}

  Instant now() const override { return timeline_.now() + skew_; }
  Duration uptime() const override { return timeline_.elapsed(); }
  std::uint64_t random() override { return random_.next(); }
  TimerId after(Duration delay, std::function<void()> task) override;
  void cancel(TimerId timer) override { tasks_.erase(timer); }
  void post(std::function<void()> task) override { after(0s, std::move(task)); }

  void freeze(Duration time);
  void halt();  // For good.

  std::function<void()> between_tasks;

 private:
  void run(TimerId timer);
  void thaw();

  Timeline& timeline_;
  Random& random_;
  const Duration& skew_;
  std::uint64_t last_id_ = 0;
  std::unordered_map<TimerId, std::function<void()>> tasks_;
  std::deque<TimerId> overdue_;
  int freezes_ = 0;
  bool halted_ = false;
};

}  // namespace reckon::sim
