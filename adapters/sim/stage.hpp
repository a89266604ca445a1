// A simulated cluster on simulated time, with Kubernetes' own controllers at work in it.
#pragma once

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/fault.hpp"
#include "adapters/sim/timeline.hpp"

namespace reckon::sim {

inline constexpr std::string_view user_manager = "kubectl";
inline constexpr std::string_view operator_manager = "reckon";

class Stage {
 public:
  explicit Stage(const ClusterOptions& options);

  // Of one hop. It ranges widely, so that orders vary.
  Duration latency() { return random.between(100us, slow ? 200ms : 4ms); }
  // Whether a write may have come from an operator that had not heard of another's, or of its own.
  bool is_contested() const { return elects || faults.has(Fault::second_leader) || faults.has(Fault::late_write); }
  void stop_controllers() {
    controllers_.on_pending = [] {};
  }

  Timeline timeline;
  Random random;  // For delays and orders.
  ApiServer server;
  FaultCounts faults;
  bool slow = false;
  bool elects = false;

 private:
  void schedule_controllers();

  Controllers controllers_;
  bool scheduled_ = false;
};

}  // namespace reckon::sim
