// A live read of an object of any resource, which need not be a source.
//
// It is a `read` with no source, whose body is {group, version, resource}. It passes no intake: the outcome's `result`
// is the whole object but for its `managedFields`, a Secret's values included. See events/sensitivity.hpp.
#pragma once

#include <optional>
#include <string>

#include "events/effect.hpp"

namespace reckon {

// `address` is {group, version, resource, namespace, name}, where the group and the namespace may be missing.
// The target is "RESOURCE.GROUP/NAMESPACE/NAME", and the slot is that of this address alone.
// Nothing if the address is incomplete, or would lead to anything but one object.
std::optional<Effect> lookup_of(const Json& address);

inline bool is_lookup(const Effect& effect) { return effect.verb == Verb::read && !effect.body["resource"].is_null(); }
std::string lookup_path(const Effect& lookup);  // Escaped.

}  // namespace reckon
