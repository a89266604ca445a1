// The actor of a DevWorkspace. docs/devworkspace.md describes what it does; lifecycle.cpp has the outline.
#pragma once

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const ActorKind& devworkspace_actor();

}  // namespace reckon::devworkspace
