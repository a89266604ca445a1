#pragma once

#include "actors/common/system.hpp"

namespace reckon {

// Replaces the Tensorboard controller of Kubeflow Notebooks.
const System& tensorboard_system();

}  // namespace reckon
