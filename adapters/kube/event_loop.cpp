#include "adapters/kube/event_loop.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <span>

namespace reckon {
namespace {

constexpr int max_reads_per_turn = 8;

}  // namespace

EventLoop::EventLoop()
    : epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1")),
      bell_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd")),
      random_(std::random_device()()) {
  // Edge-triggered, so that each ring wakes the loop once and the counter need never be read.
  epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.fd = bell_.get()}};
  checked(epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, bell_.get(), &event), "epoll_ctl");
}

Instant EventLoop::now() const { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

Duration EventLoop::uptime() const {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000);
}

TimerId EventLoop::after(Duration delay, std::function<void()> task) {
  const TimerId id{++last_timer_};
  const Duration deadline = uptime() + std::clamp(delay, Duration(), Duration::max() / 2);
  timers_.emplace(std::pair(deadline, id), std::move(task));
  deadlines_.emplace(id, deadline);
  return id;
}

void EventLoop::cancel(TimerId timer) {
  const auto deadline = deadlines_.extract(timer);
  // Extracted, not erased: what the task holds may cancel other timers as it goes.
  if (deadline) timers_.extract({deadline.mapped(), timer});
}

void EventLoop::post(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(task));
  }
  posted_to_.notify_one();
  wake();
}

void EventLoop::stop() {
  stopping_ = true;
  wake();
}

void EventLoop::wake() {
  if (asleep_.exchange(false)) eventfd_write(bell_.get(), 1);
}

void EventLoop::watch(int descriptor, Readiness wanted, Handler handler) {
  epoll_event event{.events = (wanted.read ? EPOLLIN : 0U) | (wanted.write ? EPOLLOUT : 0U),
                    .data = {.fd = descriptor}};
  const bool added = handlers_.insert_or_assign(descriptor, std::move(handler)).second;
  // A descriptor that was closed has left epoll, though its number may have come back since.
  if (added || epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, descriptor, &event) < 0) {
    epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &event);
  }
}

void EventLoop::unwatch(int descriptor) {
  if (handlers_.erase(descriptor) > 0) epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
}

void EventLoop::run() {
  while (!stopping_.exchange(false)) {
    wait();
    run_posted();
    run_timers();
  }
}

// Handles the descriptors that are ready, after sleeping if there is nothing else to do.
void EventLoop::wait() {
  if (pacer_.pacing()) {
    if (uptime() < nap_ends_ && nap()) return;
    // A large body must not be read one buffer per nap.
    bool found_work = false;
    for (int round = 0; round < max_reads_per_turn && poll(0); ++round) found_work = true;
    pacer_.woke(uptime(), found_work);
    nap_ends_ = found_work && !poll(0) ? uptime() + pacer_.nap() : 0s;
    if (found_work) return;
  }
  if (has_work()) {
    poll(0);
    return;
  }
  // Set before the last look at the queue: whoever posts after that look sees it, and rings.
  asleep_ = true;
  poll(has_work() ? 0 : milliseconds_to_next_timer());
  pacer_.woke(uptime(), true);
}

// Leaves the descriptors alone, but finishes the work that they have brought. Returns whether there is some now.
bool EventLoop::nap() {
  if (has_work()) return true;
  std::unique_lock lock(mutex_);
  return posted_to_.wait_for(lock, nap_ends_ - uptime(), [this] { return !posted_.empty(); });
}

bool EventLoop::poll(int timeout_ms) {
  std::array<epoll_event, 64> events{};
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), timeout_ms);
  asleep_ = false;
  if (count < 0 && errno == EINTR) return false;
  for (const epoll_event& event : std::span(events).first(checked(count, "epoll_wait"))) {
    const auto found = handlers_.find(event.data.fd);
    if (found == handlers_.end()) continue;
    const Handler handler = found->second;  // It may unwatch itself.
    handler({.read = (event.events & ~EPOLLOUT) != 0, .write = (event.events & EPOLLOUT) != 0});
  }
  return count > 0;
}

bool EventLoop::has_work() {
  const std::lock_guard lock(mutex_);
  return stopping_ || !posted_.empty() || milliseconds_to_next_timer() == 0;
}

int EventLoop::milliseconds_to_next_timer() const {
  if (timers_.empty()) return -1;
  const Duration left = std::clamp<Duration>(timers_.begin()->first.first - uptime(), 0s, 24h);
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
}

void EventLoop::run_posted() {
  std::vector<std::function<void()>> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(posted_);
  }
  for (const auto& task : tasks) task();
}

// Timers that these set wait for the next turn, so that a chain of them cannot starve the sockets.
void EventLoop::run_timers() {
  const std::pair newest(uptime(), TimerId{last_timer_});
  while (!timers_.empty() && timers_.begin()->first <= newest) {
    const auto due = timers_.extract(timers_.begin());
    deadlines_.erase(due.key().second);
    due.mapped()();
  }
}

}  // namespace reckon
