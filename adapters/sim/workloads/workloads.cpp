#include "adapters/sim/workloads/workloads.hpp"

namespace reckon::sim {

std::span<const WorkloadKind> all_workloads() {
  static constexpr std::array all{
      WorkloadKind{"workspaces", workspaces_workload}, WorkloadKind{"devworkspace", devworkspaces_workload},
      WorkloadKind{"tensorboard", tensorboards_workload}, WorkloadKind{"tinkerbell", workflows_workload}};
  return all;
}

}  // namespace reckon::sim
