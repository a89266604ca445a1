#pragma once

#include "actors/common/system.hpp"

namespace reckon {

// The actor of a Workspace: it keeps the children, the status and the activity probes.
const ActorKind& workspace_actor();

}  // namespace reckon
