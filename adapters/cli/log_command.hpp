#pragma once

#include <iosfwd>
#include <string>

#include "adapters/cli/command.hpp"

namespace reckon {

struct LogOptions {
  std::string data_dir;
  std::string object;  // KIND/NAMESPACE/NAME or KIND/NAME; empty for all.
  bool json = false;
};

// `reckon log`. Returns the exit status: 0, also if the reader of its output went away, or 2 for a failure.
int log_command(const LogOptions& options, std::ostream& out, std::ostream& errors);

Command describe_log();

}  // namespace reckon
