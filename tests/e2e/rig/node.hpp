// Stands in for the scheduler, the kubelet and storage. It reports states and runs nothing.
//
// A claim becomes Bound. A pod becomes Running and Ready, or Unschedulable for as long as one of its claims is missing
// or terminating. A deleted pod goes at once. An image whose name contains "broken" cannot be pulled. A Job's pod
// succeeds at once, or fails if the name of its image contains "crashing".
#pragma once

#include <memory>

#include "adapters/kube/kubeconfig.hpp"

namespace reckon::rig {

// On a pod: it gets the address 127.0.0.1. Others get none, so that no probe has anywhere to go.
inline constexpr const char* address_annotation = "rig.reckon.test/loopback";
// On a pod or claim: its status is left to the test. Such a pod is still bound to the node, and still goes.
inline constexpr const char* manual_annotation = "rig.reckon.test/manual";

// Works on a thread of its own, and carries on after the API server has been away.
class Node {
 public:
  explicit Node(const ClusterConfig& config);
  ~Node();

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace reckon::rig
