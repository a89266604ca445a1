#pragma once

#include "actors/common/system.hpp"

namespace reckon {

// Replaces the DevWorkspace Operator.
const System& devworkspace_system();

}  // namespace reckon
