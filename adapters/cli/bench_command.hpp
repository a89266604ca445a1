#pragma once

#include "adapters/cli/command.hpp"

namespace reckon {

Command describe_bench();

}  // namespace reckon
