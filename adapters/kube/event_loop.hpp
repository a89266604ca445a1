#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <random>
#include <unordered_map>

#include "actors/engine/ports.hpp"
#include "adapters/kube/files.hpp"
#include "adapters/kube/pacer.hpp"

namespace reckon {

// The real loop: timers, posted tasks and descriptors on epoll. With nothing due it never wakes.
class EventLoop final : public Loop {
 public:
  struct Readiness {
    bool read = false;  // When reported, also an error or the peer's hanging up.
    bool write = false;
  };
  using Handler = std::function<void(Readiness)>;

  EventLoop();

  Instant now() const override;
  Duration uptime() const override;
  std::uint64_t random() override { return random_(); }
  TimerId after(Duration delay, std::function<void()> task) override;
  void cancel(TimerId timer) override;
  void post(std::function<void()> task) override;

  // Calls `handler` while the descriptor is ready, and now and then when it is not. Replaces an earlier watch.
  void watch(int descriptor, Readiness wanted, Handler handler);
  void unwatch(int descriptor);  // Before closing it.

  Pacer& pacer() { return pacer_; }

  void run();   // Until `stop`, even one that came first.
  void stop();  // From any thread.

 private:
  void wait();
  bool nap();
  bool poll(int timeout_ms);
  bool has_work();
  int milliseconds_to_next_timer() const;
  void run_posted();
  void run_timers();
  void wake();

  Descriptor epoll_;
  Descriptor bell_;
  std::unordered_map<int, Handler> handlers_;
  std::map<std::pair<Duration, TimerId>, std::function<void()>> timers_;
  std::unordered_map<TimerId, Duration> deadlines_;
  std::uint64_t last_timer_ = 0;
  std::mt19937_64 random_;
  Pacer pacer_;
  Duration nap_ends_{};

  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;  // Under the mutex.
  std::condition_variable posted_to_;
  std::atomic<bool> asleep_ = false;
  std::atomic<bool> stopping_ = false;
};

}  // namespace reckon
