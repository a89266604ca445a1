// Kubernetes' own controllers, a scheduler and a kubelet, as one queue of small steps. The caller picks their order
// and timing. Each step is taken from the present state alone and none waits for time, so they come to rest.
//
// An image whose name contains "broken" cannot be pulled, and one with "crashing" exits with 1. A pod is refused,
// with a FailedCreate, while its ServiceAccount is missing; "default" always counts as there.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "adapters/sim/cluster/api_server.hpp"

namespace reckon::sim {

// The managers under which they write.
inline constexpr std::string_view controller_manager = "kube-controller-manager";
inline constexpr std::string_view scheduler_manager = "kube-scheduler";
inline constexpr std::string_view kubelet_manager = "kubelet";

class Site;

class Controllers {
 public:
  // Make it before the first write, and keep it until after the last: it is one of the server's observers.
  explicit Controllers(ApiServer& server);
  ~Controllers();

  // Called when there is work and there was none. It runs inside a write, perhaps that of a step, so it must neither
  // write nor run a step. Work may remain after `run` without a further call.
  std::function<void()> on_pending;

  std::size_t pending() const;
  void run(std::size_t which);  // One step; `which` is less than `pending()`.
  void run_oldest();            // The step that has waited longest, if `run` is never used. One must be pending.
  std::size_t settle();         // Runs steps until none is left, and returns how many.

  // From now on a pod whose containers are being created is handed to `starting`, inside a write, and waits for
  // `start_pod`.
  void delay_pod_starts(std::function<void(const Key& pod)> starting);
  void start_pod(const Key& pod);

 private:
  std::unique_ptr<Site> site_;
};

}  // namespace reckon::sim
