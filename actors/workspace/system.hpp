#pragma once

#include "actors/common/system.hpp"

namespace reckon {

// Kubeflow Workspaces: Workspaces, their kinds and their claims.
const System& workspaces_system();

}  // namespace reckon
