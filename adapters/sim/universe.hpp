// A cluster, its users and the operator's replicas, under a referee.
#pragma once

#include "adapters/sim/faults.hpp"
#include "adapters/sim/referee.hpp"
#include "adapters/sim/scenario.hpp"

namespace reckon::sim {

// After the last fault, how long the operator may go on writing. A DevWorkspace may wait five minutes to fail.
inline constexpr Duration convergence_bound = 12min;

class Universe {
 public:
  explicit Universe(const Scenario& scenario);

  // Starts the operator. Its journal goes through RocksDB if there is a directory.
  void install(const Json& settings, bool elects, const std::string& directory = {});
  Installation installation() { return {stage, weather, replicas.front(), replicas.back()}; }

  // Runs until nothing more will happen. Returns how long the operator went on writing; throws Violation if too long.
  Duration settle();
  Members outlines() const;  // Of each subject, by key.

  Stage stage;
  Weather weather;
  Workloads workloads;
  Referee referee;
  std::list<Replica> replicas;

 private:
  bool is_at_rest(Duration quiet_for) const;

  std::vector<const System*> systems_;
  Duration last_change_at_{};
};

}  // namespace reckon::sim
