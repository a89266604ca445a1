#include "adapters/sim/cluster/controllers.hpp"

#include <array>
#include <cassert>

#include "adapters/sim/cluster/site.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

// In the order of `Duty`.
constexpr std::array steps{collect_garbage, empty_namespace,  tend_claim, tend_stateful_set,
                           tend_deployment, tend_replica_set, tend_job,   tend_pod};

void notice(Site& site, const Change& change) {
  site.wake(change.key);
  notice_garbage(site, change);
  notice_workload(site, change);
  const std::string_view kind = change.key.kind();
  if (kind == "Pod") notice_pod(site, change);
  if (kind == "PersistentVolumeClaim") notice_claim(site, change);
  if (kind == "Namespace" && is_terminating(change.after)) site.enqueue(Duty::name_space, change.key);
}

void perform(Site& site, const Work& work) {
  if (const Json object = site.server.get(work.key)) steps.at(static_cast<std::size_t>(work.duty))(site, object);
}

}  // namespace

void Site::enqueue(Duty duty, const Key& key) {
  if (!queued_.insert({duty, key}).second) return;
  queue_.push_back({duty, key});
  if (queue_.size() == 1 && on_pending_) on_pending_();
}

Work Site::take(std::size_t which) {
  assert(which < queue_.size());
  std::swap(queue_[which], queue_.back());
  current_ = std::move(queue_.back());
  queue_.pop_back();
  queued_.erase(current_);
  return current_;
}

Work Site::take_oldest() {
  assert(!queue_.empty());
  current_ = std::move(queue_.front());
  queue_.pop_front();
  queued_.erase(current_);
  return current_;
}

void Site::wake(const Key& key) {
  const auto waiters = waiting_.extract(key);
  if (!waiters) return;
  for (const Work& work : waiters.mapped()) enqueue(work.duty, work.key);
}

Controllers::Controllers(ApiServer& server) : site_(std::make_unique<Site>(server, on_pending)) {
  server.observers.emplace_back([site = site_.get()](const Change& change) { notice(*site, change); });
}

Controllers::~Controllers() = default;

std::size_t Controllers::pending() const { return site_->pending(); }

void Controllers::run(std::size_t which) { perform(*site_, site_->take(which)); }

void Controllers::run_oldest() { perform(*site_, site_->take_oldest()); }

void Controllers::delay_pod_starts(std::function<void(const Key&)> starting) {
  site_->on_pod_starting = std::move(starting);
}

void Controllers::start_pod(const Key& pod) { site_->enqueue(Duty::pod, pod); }

std::size_t Controllers::settle() {
  std::size_t count = 0;
  for (; pending() > 0; ++count) run(0);
  return count;
}

}  // namespace reckon::sim
