#pragma once

#include <string>
#include <string_view>

namespace reckon::devworkspace::routing {

// The URL of an endpoint that is served under `base`, which is empty or has a slash at each end. `reference` is the
// endpoint's own path, perhaps with a query and a fragment. Whatever it holds, the URL stays on `host` and under
// `base`.
std::string endpoint_url(std::string_view scheme, std::string_view host, std::string_view base,
                         std::string_view reference);

}  // namespace reckon::devworkspace::routing
