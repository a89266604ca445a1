#pragma once

#include "adapters/cli/command.hpp"
#include "adapters/cli/console.hpp"

namespace reckon {

// As typed.
struct SimulateOptions {
  std::string seed;
  std::string seeds;
  std::vector<std::string> systems;
  std::string threads;
  std::string keep;
  bool json = false;
};

// `reckon simulate`. Returns 0 if every seed passed, and 1 if not. Throws UsageError.
int simulate_command(const SimulateOptions& options, Console& console);
Command describe_simulate();

}  // namespace reckon
