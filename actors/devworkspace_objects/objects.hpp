// The phase that makes the objects of a devfile's `kubernetes` and `openshift` components.
//
// They may be of any kind, so they are not watched for their own sake. Each is read live at a start, when the
// workspace's spec or metadata changes, and when a watch that reckon has anyway shows it changing. They go with the
// workspace, by garbage collection.
#pragma once

#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

// Has no message if the devfile has no such component, deployed or not. Assumes that the clearance phase is ready.
Progress objects_phase(Start& start);

}  // namespace reckon::devworkspace
