#pragma once

#include "tests/e2e/rig/operator.hpp"

namespace reckon::rig {

// Plays the demo's steps with examples/ and prints what happens. Throws RigError at the first that does not hold.
void tell_story(ControlPlane& plane, Operator& reckon);

}  // namespace reckon::rig
