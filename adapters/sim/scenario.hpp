// What a seed stands for.
#pragma once

#include <string>
#include <vector>

#include "adapters/sim/workload.hpp"

namespace reckon::sim {

// What a step does follows from its salt and the cluster at that time, so any list of steps can be played.
struct Step {
  Duration at{};
  bool is_fault = false;
  std::uint64_t salt = 0;
};

struct Scenario {
  std::uint64_t seed = 0;
  std::vector<const WorkloadKind*> workloads;
  bool elects = false;  // Two replicas share a Lease.
  bool has_webhook = false;
  bool slow = false;
  std::vector<Step> steps;
};

// `systems` limits the workloads to draw from; empty allows all.
Scenario scenario_for(std::uint64_t seed, const std::vector<std::string>& systems = {});

}  // namespace reckon::sim
