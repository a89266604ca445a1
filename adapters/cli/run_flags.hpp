#pragma once

#include "adapters/cli/command.hpp"
#include "adapters/cli/run_options.hpp"

namespace reckon {

Command describe_run();

// A flag for each of the systems' settings. What is given goes into `options.settings`.
std::vector<Flag> setting_flags(RunOptions& options);

}  // namespace reckon
