// Plays a scenario against the production operator, in one thread and on simulated time, and judges it.
// Equal scenarios give equal reports and equal journals. Threads may each play their own.
#pragma once

#include <optional>

#include "adapters/sim/scenario.hpp"

namespace reckon::sim {

struct Failure {
  std::string rule;
  std::string detail;
};

struct Report {
  std::optional<Failure> failure;
  std::vector<std::string> steps;  // Those that did something, each with its time.
  FaultCounts faults;
  std::uint64_t records = 0;
  std::uint64_t decisions = 0;
  std::uint64_t writes = 0;
  Duration converged_in{};   // From the last fault to the last change.
  std::uint64_t digest = 0;  // Of every record of every journal.
};

// With a directory, which must be empty or missing, the journal is RocksDB's and stays there.
Report play(const Scenario& scenario, const std::string& directory = {});

// Leaves out steps for as long as `fails` holds without them.
Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& fails);

}  // namespace reckon::sim
