// Publishes notices as Kubernetes Events (events.k8s.io/v1).
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "actors/common/decision.hpp"
#include "adapters/kube/scoped.hpp"
#include "events/source.hpp"

namespace reckon {

// Best effort: one request at a time and no second try. A notice is dropped if it is over a limit below, or repeats
// the last one about its object within `object_interval`.
class EventRecorder {
 public:
  // `instance` names this replica in the Events, for example by its host name.
  EventRecorder(Loop& loop, Api& api, std::string_view instance = "reckon");

  void record(const Resource& resource, const Json& object, const Notice& notice);

  // Each limit allows a burst, and then one Event in each interval. An object's warnings are counted apart.
  static constexpr int object_burst = 25;
  static constexpr Duration object_interval = 5min;
  static constexpr int overall_burst = 100;
  static constexpr Duration overall_interval = 200ms;
  static constexpr std::size_t max_queued = 100;

 private:
  // What was lately said about one object. Objects share a fixed number of these; a newcomer displaces the other.
  struct History {
    std::uint64_t object = 0;
    std::uint64_t last_notice = 0;
    Duration last_at{};
    Duration paid_until{};
  };

  bool admit(const Json& regarding, const Notice& notice);
  void send_next();

  Loop& loop_;
  std::string instance_;
  std::vector<History> histories_;
  Duration paid_until_{};
  std::deque<ApiRequest> queued_;
  bool failing_ = false;
  ScopedRequest request_;
};

}  // namespace reckon
