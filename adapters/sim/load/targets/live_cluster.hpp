// The simulator's cluster on real time: its controllers at work, and its past forgotten as it goes.
#pragma once

#include <deque>

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/front/delay_line.hpp"

namespace reckon::load {

class LiveCluster {
 public:
  LiveCluster(Loop& loop, std::uint64_t seed);

  sim::ApiServer& server() { return server_; }

  // While set, no history is dropped, so that an operator that is down can resume its watches however long it takes.
  void hold_history(bool held) { history_held_ = held; }

  static constexpr Duration slice = 500us;  // The longest that other work on the loop waits, but for one step.
  static constexpr Duration pod_start = 200ms;
  static constexpr Duration event_lifetime = 5min;
  // As in a real server's watch cache: for each resource, the shorter of the two.
  static constexpr Duration history_window = 75s;
  static constexpr std::size_t history_revisions = 100'000;

 private:
  struct Mark {
    Duration at{};
    std::uint64_t version = 0;
  };

  void work_soon();
  void work();
  void forget();

  Loop& loop_;
  sim::ApiServer server_;
  sim::Controllers controllers_;
  sim::DelayLine starting_pods_, ageing_events_;
  std::deque<Mark> marks_;
  bool history_held_ = false;
  ScopedTimer next_slice_, next_forgetting_;
};

}  // namespace reckon::load
