// Containers that are meant to run inside the user's own, as an editor's does.
#pragma once

#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view merged_contributions_attribute = "controller.devfile.io/merged-contributions";

// Merges each container that has the attribute `container-contribution` into the one with `merge-contribution`, or
// else into the first that no plugin brought and that does not opt out. With no such container they stay as they are.
//
// The target keeps its image, and takes over their commands. Each amount of CPU or memory that it has, from itself or
// from `default_resources` ({limits, requests}), grows by theirs. Throws DevfileFlaw.
Json merge_contributions(const Json& devfile, const Json& default_resources);

}  // namespace reckon::devworkspace
