#include "adapters/sim/front/watch_feed.hpp"

namespace reckon::sim {
namespace {

constexpr Duration bookmark_interval = 1min;

}  // namespace

WatchFeed::WatchFeed(Loop& loop, OpenedWatch opened, Duration delay, Spelling spelling)
    : watch_(std::move(opened.watch)),
      spelling_(std::move(spelling)),
      on_the_way_(loop, delay),
      bookmark_(loop),
      timeout_(loop) {
  while (watch_->ready()) due_.push_back(watch_->take());
  closing_ = watch_->ended();
  if (closing_) return;
  watch_->on_ready = [this] { take_events(); };
  bookmark_later();
  timeout_.start(opened.timeout, [this] { time_out(); });
}

bool WatchFeed::next(std::string& text) {
  if (due_.empty()) return false;
  const Watch::Event& event = due_.front();
  const bool is_change = event.type != "BOOKMARK" && event.type != "ERROR";
  event.append_line(text, is_change ? spelling_(event.object->object()) : event.object->text());
  due_.pop_front();
  return true;
}

void WatchFeed::take_events() {
  on_the_way_.push([this, event = watch_->take()] {
    due_.push_back(event);
    if (due_.size() == 1 && on_ready) on_ready();
  });
}

void WatchFeed::bookmark_later() {
  bookmark_.start(bookmark_interval, [this] {
    watch_->bookmark();
    bookmark_later();
  });
}

void WatchFeed::time_out() {
  watch_->bookmark();
  bookmark_.cancel();
  watch_.reset();
  on_the_way_.push([this] {
    closing_ = true;
    if (on_ready) on_ready();
  });
}

}  // namespace reckon::sim
