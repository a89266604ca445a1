#pragma once

#include "adapters/kube/event_loop.hpp"
#include "adapters/kube/scoped.hpp"

namespace reckon::load {

// Keeps a loop from napping under load, as it would to save CPU: the naps would be measured as the controller's
// latency. A pacer needs a second of evidence before it naps, and never gets that far.
class Alertness {
 public:
  explicit Alertness(EventLoop& loop) : loop_(loop), timer_(loop) { renew(); }

 private:
  void renew() {
    loop_.pacer() = Pacer();
    timer_.start(250ms, [this] { renew(); });
  }

  EventLoop& loop_;
  ScopedTimer timer_;
};

}  // namespace reckon::load
