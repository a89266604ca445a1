// The lists in a config's `workspace.overrides`, which say what overrides may not set.
#pragma once

#include <string>

#include "events/json.hpp"

namespace reckon::devworkspace {

// The first of the `restrictions` that `fields` (an override of a container, or of a pod's spec) breaks, or nothing.
// A restriction is a dotted path, which forbids every value there, or PATH=VALUE, which forbids that one. A path
// leads into each item of a list.
std::string broken_restriction(const Json& fields, const Json& restrictions);

}  // namespace reckon::devworkspace
