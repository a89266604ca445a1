#pragma once

#include <string>
#include <vector>

#include "adapters/cli/journal_command.hpp"

namespace reckon {

struct PlanOptions {
  SourceOptions source;
  std::vector<std::string> object;  // Empty for all.
  bool full = false;
};

// `reckon plan`. Returns the exit status: 0, or 2 for a failure.
int plan_command(const PlanOptions& options, Console& console);
Command describe_plan();

}  // namespace reckon
