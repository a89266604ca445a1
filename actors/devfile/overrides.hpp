// The attributes `container-overrides` and `pod-overrides`: strategic merge patches, within what the config allows.
// A problem names the attribute, where it stands, and the field at fault.
#pragma once

#include <string>

#include "actors/devfile/pod_schema.hpp"

namespace reckon::devworkspace {

// The container that was rendered from `component`, with that component's overrides if it has any.
Checked with_container_overrides(const Json& container, const Json& component, const Json& config);

struct PodOverrides {
  Items patches;  // The components' in their order, then the devfile's own.
  std::string problem;

  bool defines_volume(std::string_view name) const;
};
PodOverrides pod_overrides(const Json& devfile, const Json& config);

// Applies them to a Deployment's pod template, or returns a problem. They cannot change its containers, its creator,
// its restricted access, the placement that it has from its namespace, or the runtime class that the devfile names.
std::string override_pod(Json& deployment, const Json& devfile, const Json& config);

}  // namespace reckon::devworkspace
