#pragma once

#include <string>

#include "adapters/cli/journal_command.hpp"

namespace reckon {

struct StatsOptions {
  SourceOptions source;
  std::string since;
  std::string until;
  std::string top = "10";
};

// `reckon stats`. Returns the exit status: 0, or 2 for a failure.
int stats_command(const StatsOptions& options, Console& console);
Command describe_stats();

}  // namespace reckon
