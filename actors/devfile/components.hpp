#pragma once

#include <string>

#include "events/json.hpp"

namespace reckon::devworkspace {

// The first rule of the devfile format that the components break, or an empty string.
std::string find_component_flaw(const Json& devfile);

}  // namespace reckon::devworkspace
