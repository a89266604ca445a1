#pragma once

#include <string>
#include <vector>

#include "adapters/cli/journal_command.hpp"

namespace reckon {

struct WhyOptions {
  SourceOptions source;
  std::vector<std::string> object;
  std::string at;
  std::string field;
  bool full = false;
};

// `reckon why`. Returns the exit status: 0, or 2 for a failure.
int why_command(const WhyOptions& options, Console& console);
Command describe_why();

}  // namespace reckon
