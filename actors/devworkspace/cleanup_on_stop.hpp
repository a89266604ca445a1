// The config's `cleanupOnStop`: a stopped workspace keeps only its storage and its access.
#pragma once

#include <string>

#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

inline bool cleans_up_on_stop(const Json& config) { return config.get("workspace.cleanupOnStop").boolean(); }

const Source& owned_secret_source();  // The names and owners of the Secrets that carry a workspace's id.

// Deletes the Deployments, routings, ConfigMaps and Secrets that carry the workspace's id and belong to it. Ready once
// they have gone; their own children are left to the garbage collector.
Progress remove_children(const View& view, Plan& plan);

}  // namespace reckon::devworkspace
