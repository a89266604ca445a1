// Objects that are meant for only some of a topic's subscribers, who are chosen by name.
//
// On a topic that starts with `selective_prefix`, a change wakes only those in the object's audience before or after
// it, and a change to its `data` alone wakes nobody. Views still hold every object of the topic as it is, so a decider
// must leave aside what would not have woken it.
#pragma once

#include <string_view>

#include "events/json.hpp"

namespace reckon {

inline constexpr std::string_view selective_prefix = "selective:";

// The object's `audience` is {include, exclude}. Each is a list of patterns with commas between them: a name, or a
// part of one with * before it, after it or both. A blank `include` admits all, and `exclude` wins.
bool is_meant_for(const Json& object, std::string_view name);

// Either object may be null.
bool change_concerns(const Json& before, const Json& after, std::string_view name);

}  // namespace reckon
