// The actor of a Tensorboard: a Deployment, a Service and a route, each under the Tensorboard's own name.
#pragma once

#include "actors/common/system.hpp"

namespace reckon {

const ActorKind& tensorboard_actor();

}  // namespace reckon
