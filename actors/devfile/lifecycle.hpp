// What a devfile's events make of its containers.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

// Of the commands of one event together. Linux takes no longer argument than this, and a script is one.
inline constexpr std::size_t max_event_bytes = std::size_t{128} * 1024;

struct Lifecycle {
  std::set<std::string, std::less<>> init_components;  // Those that preStart applies.
  Members hooks;                                       // Each container's `lifecycle`, by component.
  std::string problem;
};

Lifecycle lifecycle_of(const Json& devfile);

}  // namespace reckon::devworkspace
