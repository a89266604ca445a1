// Whether an edit changes what a part of a spec means.
#pragma once

#include <string_view>

#include "actors/common/admission.hpp"

namespace reckon {

// Equal but for the spelling of quantities, and for fields that are empty on one side and absent on the other.
// An empty label selector, and an empty value in a map of the user's own keys, still count as something.
bool equivalent(const Json& a, const Json& b);

// Whether a request sets the field at a dotted path anew. A CREATE sets every field.
bool changes(const AdmissionRequest& request, std::string_view path);

}  // namespace reckon
