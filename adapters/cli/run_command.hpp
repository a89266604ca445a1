#pragma once

#include <string_view>

#include "adapters/cli/run_options.hpp"

namespace reckon {

// `reckon run`. Returns when it is told to stop. Throws UsageError for a wrong flag, and another std::exception, with
// one line for the user, for anything that it cannot wait out.
void run_command(const RunOptions& flags, std::string_view build);

}  // namespace reckon
