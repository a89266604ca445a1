// Plays a range of seeds. The result does not depend on the number of threads.
#pragma once

#include <map>

#include "adapters/sim/simulation.hpp"

namespace reckon::sim {

// One seed in this many also goes through RocksDB, in a temporary folder. That takes ten times as long.
inline constexpr std::uint64_t rocksdb_interval = 250;

struct SweepOptions {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::vector<std::string> systems;
  unsigned threads = 1;
  std::size_t most_failures = 20;                    // It begins no further seed once that many have failed.
  std::function<void(std::uint64_t done)> progress;  // Called by one thread at a time.
};

struct Sweep {
  std::uint64_t seeds = 0;
  std::map<std::string_view, std::uint64_t> seeds_by_system;
  std::map<std::uint64_t, Failure> failures;  // By seed.
  Report total;                               // Sums, but for the longest convergence; no steps.

  void add(const Scenario& scenario, const Report& report);
};

Sweep sweep(const SweepOptions& options);

// The report of the shortest scenario that `shrink` finds to break the same rule.
Report shrunk(const Scenario& scenario, const Failure& failure);

}  // namespace reckon::sim
