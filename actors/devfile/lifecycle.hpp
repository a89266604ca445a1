// What a devfile's events make of its containers.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "actors/devfile/scripts.hpp"
#include "events/json.hpp"

namespace reckon::devworkspace {

// Of the commands of one event together. Linux takes no longer argument than this, and a script is one.
inline constexpr std::size_t max_event_bytes = std::size_t{128} * 1024;

struct Lifecycle {
  std::set<std::string, std::less<>> init_components;  // Those that preStart applies.
  Members hooks;                                       // Each container's `lifecycle`, by component.
  Members execs;  // What those run: {event: [exec, with its command's id]}, by component.
  std::string problem;
};

Lifecycle lifecycle_of(const Json& devfile, const PostStartOptions& options = {});

Json shell_hook(std::string_view script);  // A container's `postStart` or `preStop`.

// Whether the workspace asks that its pod be kept for inspection when its start fails.
bool is_debug_start(const Json& workspace);

// From the config's `postStartTimeout`, and for a debug start its `progressTimeout`. A `postStartTimeout` that is no
// duration sets no limit, and the second function says so.
PostStartOptions post_start_options(const Json& workspace, const Json& config);
std::string post_start_warning(const Json& devfile, const Json& config);

}  // namespace reckon::devworkspace
