// The actor of a WorkspaceKind. It tells its Workspaces of the spec, and owns the kind's finalizer and status.
#pragma once

#include "actors/common/system.hpp"

namespace reckon {

// It answers {uid, generation, podTemplate, activityRules}, or {} if there is no such kind.
const ActorKind& workspace_kind_actor();

}  // namespace reckon
