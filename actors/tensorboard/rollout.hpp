// Where a server runs, and when and how its pod is replaced.
#pragma once

#include "actors/common/child.hpp"
#include "actors/common/view.hpp"
#include "actors/tensorboard/logs.hpp"

namespace reckon::tensorboard {

inline bool is_serving(const Json& deployment) { return deployment.get("status.readyReplicas").integer() > 0; }

// The Deployment that the view's Tensorboard should have, given the `live` one, which may be null.
// It needs no memo: the node that was chosen is read from the live Deployment.
Child wanted_deployment(const View& view, const Logs& logs, const Json& live);

}  // namespace reckon::tensorboard
