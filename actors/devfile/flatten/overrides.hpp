// What the importer of a devfile changes in it.
#pragma once

#include "events/json.hpp"

namespace reckon::devworkspace {

// `overrides` is laid out like a devfile, and may only name elements, variables and attributes that `devfile` has.
//
// It is a strategic merge patch in which an empty text or list says nothing, an attribute's value is replaced whole,
// and one type of component, command or source takes the place of another. Throws DevfileFlaw.
Json overridden(const Json& devfile, const Json& overrides);

}  // namespace reckon::devworkspace
