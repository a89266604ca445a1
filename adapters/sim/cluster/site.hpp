// What the controllers share: the server, their queue of work, and two indexes.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>

#include "adapters/sim/cluster/api_server.hpp"

namespace reckon::sim {

enum class Duty : std::uint8_t { garbage, name_space, claim, stateful_set, deployment, replica_set, job, pod };

struct Work {
  Duty duty{};
  Key key;

  auto operator<=>(const Work&) const = default;
};

class Site {
 public:
  Site(ApiServer& of, const std::function<void()>& on_pending) : server(of), on_pending_(on_pending) {}

  std::size_t pending() const { return queue_.size(); }
  void enqueue(Duty duty, const Key& key);  // Unless it is queued already.
  Work take(std::size_t which);
  Work take_oldest();

  // Queues the work that was taken last again: now, or at the next change to `key`.
  void repeat() { enqueue(current_.duty, current_.key); }
  void await(const Key& key) { waiting_[key].insert(current_); }
  void wake(const Key& key);

  ApiServer& server;
  std::map<Key, int> claim_uses;  // By pods that have a node.
  std::set<Key> strays;           // Pods and ReplicaSets with no controller.
  std::function<void(const Key& pod)> on_pod_starting;

 private:
  const std::function<void()>& on_pending_;
  std::deque<Work> queue_;
  std::set<Work> queued_;
  Work current_;
  std::map<Key, std::set<Work>> waiting_;
};

// Each controller has a function that queues the work that a change makes, and steps that are given the object.

void notice_garbage(Site& site, const Change& change);
void collect_garbage(Site& site, const Json& object);
void empty_namespace(Site& site, const Json& ns);

void notice_pod(Site& site, const Change& change);
void tend_pod(Site& site, const Json& pod);
void notice_claim(Site& site, const Change& change);
void tend_claim(Site& site, const Json& claim);

void notice_workload(Site& site, const Change& change);
void tend_stateful_set(Site& site, const Json& set);
void tend_deployment(Site& site, const Json& deployment);
void tend_replica_set(Site& site, const Json& set);
void tend_job(Site& site, const Json& job);

}  // namespace reckon::sim
