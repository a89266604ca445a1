#pragma once

#include <functional>
#include <string>
#include <vector>

#include "adapters/cli/journal_command.hpp"

namespace reckon {

struct LogOptions {
  SourceOptions source;
  std::vector<std::string> object;  // Empty for all.
  bool children = false;
  std::vector<std::string> kinds;
  std::vector<std::string> types;
  std::string since;
  std::string until;
  bool writes = false;
  bool failures = false;
  std::string last;
  bool follow = false;
};

// Called by `--follow` between two looks at the journal. Returns whether to go on.
using Pause = std::function<bool()>;

// `reckon log`. Returns the exit status: 0, also if the reader of its output went away, or 2 for a failure.
int log_command(const LogOptions& options, Console& console, const Pause& pause = {});
Command describe_log();

}  // namespace reckon
