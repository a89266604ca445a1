#pragma once

#include <map>
#include <random>

#include "actors/engine/ports.hpp"

namespace reckon {

// A loop on simulated time, which moves only when the test says so.
class FakeLoop : public Loop {
 public:
  Instant now() const override { return epoch + uptime_; }
  Duration uptime() const override { return uptime_; }
  std::uint64_t random() override { return random_(); }

  TimerId after(Duration delay, std::function<void()> task) override {
    const TimerId id{++last_id_};
    tasks_.emplace(std::pair(uptime_ + std::max(delay, Duration()), id), std::move(task));
    return id;
  }
  void cancel(TimerId timer) override {
    std::erase_if(tasks_, [&](const auto& entry) { return entry.first.second == timer; });
  }
  void post(std::function<void()> task) override { after(0s, std::move(task)); }

  // Runs all that falls due within `time`.
  void advance(Duration time = 0s) {
    const Duration end = uptime_ + time;
    while (!tasks_.empty() && tasks_.begin()->first.first <= end) {
      auto due = tasks_.extract(tasks_.begin());
      uptime_ = std::max(uptime_, due.key().first);
      due.mapped()();
    }
    uptime_ = end;
  }
  // Lets time pass with nothing running, as in a process that is stopped.
  void freeze(Duration time) { uptime_ += time; }

  Instant epoch = from_unix_micros(1'800'000'000'000'000);

 private:
  Duration uptime_{};
  std::uint64_t last_id_ = 0;
  std::mt19937_64 random_{1};
  std::map<std::pair<Duration, TimerId>, std::function<void()>> tasks_;
};

}  // namespace reckon
