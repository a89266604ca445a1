// The POSIX shell scripts that go into a workspace's pod.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

// Both run the `exec` parts of devfile commands in order, in one shell, and end with the last one's status.
// A command line is shell code. A working directory is text in which only $NAME, ${NAME}, ${NAME:-path} and a leading
// ~ are expanded; a command whose directory cannot be entered fails without running.
std::string pre_stop_script(const Items& execs);
// Output goes to files, since the kubelet waits for as long as a background process holds the hook's own.
std::string post_start_script(const Items& execs, std::string_view log_directory);

std::string ask_pass_script(std::string_view passphrase_file);

}  // namespace reckon::devworkspace
