// What Kubernetes' own controllers did because of an earlier change. No record says so; it is inferred from the order.
#pragma once

#include "replay/transition.hpp"

namespace reckon {

// The decision, observation or deletion that led to a change which reckon did not make; null if it is a start.
Fact origin_of(const History& history, const Transition& transition);

}  // namespace reckon
