// The actor of a DevWorkspaceRouting. It exposes endpoints through Services, and Ingresses or Routes, and reports
// their URLs in the routing's status. It knows nothing of workspaces, and leaves other controllers' classes alone.
//
// The annotation `controller.devfile.io/devworkspace-started: "false"` stops a routing: its children stay, and its
// status is cleared. A routing that has failed stays so until it has been stopped.
#pragma once

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const ActorKind& routing_actor();

}  // namespace reckon::devworkspace
