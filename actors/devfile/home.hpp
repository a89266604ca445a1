// The config's `persistUserHome`: a volume for /home/user in every container, and an init container that fills it.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view home_volume = "persistent-home";
inline constexpr std::string_view home_directory = "/home/user/";
inline constexpr std::string_view home_init_name = "init-persistent-home";  // Of the component and of its command.

inline bool persists_home(const Json& config) { return config.get("workspace.persistUserHome.enabled").boolean(); }
bool initializes_home(const Json& config);

// Adds both to a flattened devfile, unless it mounts a home of its own, or is ephemeral and the config has no init
// container for homes. Where they do not fit in, it leaves the devfile alone and returns a warning.
std::string add_persistent_home(Json& devfile, const Json& config);

}  // namespace reckon::devworkspace
