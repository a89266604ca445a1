// A container's CPU and memory.
#pragma once

#include <string>

#include "events/json.hpp"

namespace reckon::devworkspace {

struct Resources {
  Json requirements;    // {limits, requests}
  std::string problem;  // Reads on from the container's name: "has a ...".
};

// Of a devfile's `container`, with `defaults` ({limits, requests}) for what it leaves out. A default of zero is none,
// and a default yields to a given value that it would contradict.
Resources container_resources(const Json& container, const Json& defaults);

// Lowers what exceeds the `caps` ({limits, requests}), and adds nothing. A cap of zero is none. Where only a limit is
// capped, the request follows it down. A request that still is above its limit is a problem.
Resources capped_resources(const Json& requirements, const Json& caps);

}  // namespace reckon::devworkspace
