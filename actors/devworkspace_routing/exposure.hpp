// What each of our routing classes makes of a routing's endpoints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/child.hpp"
#include "actors/devfile/vocabulary.hpp"

namespace reckon::devworkspace::routing {

inline constexpr std::string_view discoverable_annotation = "controller.devfile.io/discoverable-service";

struct Exposure {
  std::vector<Child> children;
  Json endpoints;  // For the status, by component. Null if none has a URL.
  Json pod_additions;
};

// The class `basic`: an Ingress with a host of its own for each public endpoint, or a Route with a path of its own.
Exposure expose_outside(const Json& routing, std::string_view host_suffix, bool with_routes);
// The class `openshift-oauth`: the same with Routes, but a secure endpoint is reached only through a sidecar.
Exposure expose_guarded(const Json& routing, std::string_view host_suffix, std::string_view proxy_image);
// The other classes: only the Service. With `tls`, OpenShift is asked for a certificate, which the pod is to mount.
Exposure expose_inside(const Json& routing, bool tls);

// The names of the Services that the first two add for discoverable endpoints.
std::vector<std::string> discoverable_names(const Json& routing, bool guarded);

}  // namespace reckon::devworkspace::routing
