// The script that gives ssh the passphrase of a mounted key. Every pod mounts it, from a ConfigMap that the
// workspaces of a namespace share and that has no owner.
#pragma once

#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view ask_pass_config_map_name = "devworkspace-ssh-askpass";
inline constexpr std::string_view ask_pass_path = "/.ssh-askpass/ssh-askpass.sh";

const Json& ask_pass_config_map();  // Its labels and data.
const Json& ask_pass_volume();
const Json& ask_pass_mount();

}  // namespace reckon::devworkspace
