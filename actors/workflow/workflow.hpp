// The actor of a Workflow: it renders the tasks once, prepares the machine, times the run and cleans up after it.
//
// Tinkerbell's server writes the same status. Each of our writes is conditional on the version that was decided on,
// so none can undo the server's, and nothing is decided in a final state.
#pragma once

#include "actors/common/system.hpp"

namespace reckon::workflow {

const ActorKind& workflow_actor();

}  // namespace reckon::workflow
