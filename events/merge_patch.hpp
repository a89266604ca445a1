// JSON merge patches (RFC 7386).
#pragma once

#include "events/json.hpp"

namespace reckon {

Json apply_merge_patch(const Json& target, const Json& patch);

// The smallest patch that turns the object `from` into the object `to`; empty if they are equal.
Json merge_patch_between(const Json& from, const Json& to);

}  // namespace reckon
