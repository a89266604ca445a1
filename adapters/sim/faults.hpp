#pragma once

#include "adapters/sim/replica.hpp"
#include "adapters/sim/workload.hpp"

namespace reckon::sim {

// Where faults strike. With an election both replicas run all the time; without, the second only by mistake.
struct Installation {
  Stage& stage;
  Weather& weather;
  Replica& first;
  Replica& second;
};

std::vector<Action> fault_actions(const Installation& site);

}  // namespace reckon::sim
