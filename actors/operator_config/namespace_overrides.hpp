// What a namespace says about its workspaces: by its annotations, and by one labelled ConfigMap.
#pragma once

#include <string>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const Source& namespace_source();
const Source& namespaced_config_source();

// Adds what the two functions below read, for the actor's own namespace.
void want_namespace_overrides(const View& view, Wants& wants);

// For the workspace's pod and its cleanup Job. Each is null unless set.
struct Placement {
  Json node_selector;
  Json tolerations;
  std::string problem;  // An annotation is malformed.
};
Placement namespace_placement(const View& view);

// Quantities that replace the config's `defaultStorageSize`. Each is null unless set.
struct ClaimSizes {
  Json common;
  Json per_workspace;
  std::string problem;  // There are several such ConfigMaps, or a size is no quantity.
};
ClaimSizes namespace_claim_sizes(const View& view);

}  // namespace reckon::devworkspace
