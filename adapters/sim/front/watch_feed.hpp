#pragma once

#include <deque>
#include <memory>

#include "adapters/sim/cluster/rest.hpp"
#include "adapters/sim/front/delay_line.hpp"
#include "adapters/sim/front/http2_connection.hpp"

namespace reckon::sim {

// A watch as the body of an answer: an event to a piece, a bookmark once a minute, and a clean end at its timeout.
class WatchFeed final : public Feed {
 public:
  // Each event waits for `delay` before it may leave. `spelling` is asked as it leaves, and not for a bookmark or an
  // error.
  WatchFeed(Loop& loop, OpenedWatch opened, Duration delay, Spelling spelling);

  bool next(std::string& text) override;
  bool ended() const override { return closing_ && due_.empty(); }

 private:
  void take_events();
  void bookmark_later();
  void time_out();

  std::shared_ptr<Watch> watch_;
  Spelling spelling_;
  std::deque<Watch::Event> due_;
  bool closing_ = false;
  DelayLine on_the_way_;
  ScopedTimer bookmark_, timeout_;
};

}  // namespace reckon::sim
