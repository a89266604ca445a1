#pragma once

#include "adapters/cli/command.hpp"

namespace reckon {

// `reckon ui`. Its exit status is 0 after SIGINT or SIGTERM, and 2 if it cannot read the source or have the port.
Command describe_ui();

}  // namespace reckon
