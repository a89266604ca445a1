#pragma once

#include "adapters/sim/workload.hpp"

namespace reckon::sim {

inline constexpr std::string_view shared_claim = "claim-devworkspace";  // Which any system's users may mount.

std::unique_ptr<Workload> workspaces_workload(Stage& stage);
std::unique_ptr<Workload> devworkspaces_workload(Stage& stage);
std::unique_ptr<Workload> tensorboards_workload(Stage& stage);
std::unique_ptr<Workload> workflows_workload(Stage& stage);

}  // namespace reckon::sim
