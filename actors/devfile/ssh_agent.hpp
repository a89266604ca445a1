// The postStart command that gives an SSH agent the mounted key, so that its passphrase is not asked for.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

// It never fails, and does nothing in an image without ssh-agent or a writable home. `key_folder` has no quote.
std::string ssh_agent_script(std::string_view key_folder);

// Adds that command for each container but the init containers, after the devfile's own.
Json with_ssh_agent(const Json& devfile);

}  // namespace reckon::devworkspace
