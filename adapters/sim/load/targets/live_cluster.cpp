#include "adapters/sim/load/targets/live_cluster.hpp"

namespace reckon::load {
namespace {

constexpr Duration forgetting_interval = 100ms;  // Often, so that each time frees little.

}  // namespace

LiveCluster::LiveCluster(Loop& loop, std::uint64_t seed)
    : loop_(loop),
      server_([&loop] { return loop.now(); }, {.seed = seed}),
      controllers_(server_),
      starting_pods_(loop, pod_start),
      ageing_events_(loop, event_lifetime),
      next_slice_(loop),
      next_forgetting_(loop) {
  controllers_.on_pending = [this] { work_soon(); };
  controllers_.delay_pod_starts(
      [this](const Key& pod) { starting_pods_.push([this, pod] { controllers_.start_pod(pod); }); });
  server_.observers.emplace_back([this](const sim::Change& change) {
    if (change.before || change.key.kind() != "Event") return;
    ageing_events_.push([this, key = change.key] { server_.remove(key, "kube-apiserver"); });
  });
  forget();
}

void LiveCluster::work_soon() {
  if (!next_slice_.pending()) next_slice_.start(0s, [this] { work(); });
}

void LiveCluster::work() {
  const Duration end = loop_.uptime() + slice;
  while (controllers_.pending() > 0 && loop_.uptime() < end) controllers_.run_oldest();
  if (controllers_.pending() > 0) work_soon();
}

void LiveCluster::forget() {
  next_forgetting_.start(forgetting_interval, [this] { forget(); });
  const Duration now = loop_.uptime();
  marks_.push_back({now, server_.version()});
  if (history_held_) return;
  std::uint64_t old = 0;
  for (; now - marks_.front().at > history_window; marks_.pop_front()) old = marks_.front().version;
  server_.trim(old, history_revisions);
}

}  // namespace reckon::load
