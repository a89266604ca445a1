// The rules for when faults have stopped. Each throws Violation.
#pragma once

#include "adapters/sim/universe.hpp"

namespace reckon::sim {

// All that was deleted has gone, and each subject is as it would be had it been made in a new cluster, with no fault.
void check_same_end(const Scenario& scenario, Universe& universe);

// Nothing is written when time passes, watches expire, or the operator starts again, with its journal or without.
void check_rest(const Scenario& scenario, Universe& universe, Random& random);

}  // namespace reckon::sim
