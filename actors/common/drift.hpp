// Whether a live value still is what we want, once the server's own doing is discounted.
#pragma once

#include <string_view>

#include "events/json.hpp"

namespace reckon {

struct Tolerance {
  // Which fields that we did not ask for count as drift: `true` for all, null for none, or a `fieldsV1` tree for
  // those that somebody claims. A mutating webhook's additions are claimed by nobody. Server defaults never count,
  // and additions to a selector or to a RoleBinding's subjects always do.
  Json claimed = true;
  bool any_order = false;  // Whether lists that are sets may have been reordered.

  Tolerance within(std::string_view dotted_path) const;
};

// Compares the values at `dotted_path` of two objects. Quantities compare as numbers, and empty equals absent.
bool satisfies(const Json& live, const Json& wanted, std::string_view dotted_path, const Tolerance& tolerance);

}  // namespace reckon
