// What the class `openshift-oauth` adds to a pod: sidecars that let in only those who have logged in to OpenShift and
// may enter the namespace's pods.
//
// The pod's ServiceAccount is the OAuth client, and the certificate's private key also signs the cookies. So there is
// no cluster-wide object to clean up, and no secret that reckon would have to make or see.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"

namespace reckon::devworkspace::routing {

struct Guard {
  std::string route;  // The name of the Route that leads to it.
  std::int64_t port = 0;
  std::int64_t guarded_port = 0;
  bool guarded_speaks_tls = false;
};

inline std::string proxy_secret_name(const std::string& id) { return id + "-proxy-tls"; }

Json certificate_volume(std::string_view secret);  // Of a Secret that OpenShift fills for a Service.

// Null if there is no guard.
Json oauth_additions(const Json& routing, const std::vector<Guard>& guards, std::string_view image);

}  // namespace reckon::devworkspace::routing
