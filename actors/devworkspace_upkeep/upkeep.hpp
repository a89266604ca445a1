// The actor that does for one stopped DevWorkspace what the latest runs ask: it backs it up, and deletes it once it has
// been stopped for too long. It lives only while the workspace calls for it, so a run wakes no workspace's own actor.
#pragma once

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const ActorKind& upkeep_actor();

// For a workspace's actor, in every decision but those of its deletion.
void declare_upkeep(const View& view, Plan& plan);

}  // namespace reckon::devworkspace
