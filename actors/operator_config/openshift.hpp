// What an OpenShift cluster says of itself, and how that enters the global config.
#pragma once

#include <vector>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

std::vector<const Source*> openshift_sources();  // Both are optional.
void want_openshift(Wants& wants);

// The defaults for this cluster. On OpenShift they have its security contexts, its routes' domain and its proxy.
Json platform_defaults(const View& view);

// For any reader of a global or an effective config.
inline bool is_for_openshift(const Json& config) { return config["openshift"].boolean(); }

}  // namespace reckon::devworkspace
