// The POSIX shell scripts that go into a workspace's pod.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "events/json.hpp"
#include "events/time.hpp"

namespace reckon::devworkspace {

std::string shell_literal(std::string_view text);  // One word, in which nothing is expanded.
bool is_shell_name(std::string_view text);

// With either, the first command that fails ends the hook.
struct PostStartOptions {
  std::optional<Duration> timeout;  // Zero sets no limit.
  Duration pause_on_failure{};      // For debugging: the kubelet kills the container once its hook has failed.
};
// Without a timeout, commands that have a trap for ERR are left to deal with their own failure.
bool pauses_on_failure(const Items& execs, const PostStartOptions& options);

// Both run the `exec` parts of devfile commands in order, in one shell, and end with the last one's status.
// A command line is shell code. A working directory is text in which only $NAME, ${NAME}, ${NAME:-path} and a leading
// ~ are expanded. The values of `env` are such text too, but for the ~, and its names must be shell names. Unless a
// timeout or a debug start stops the hook at its first failure, a command whose directory cannot be entered runs where
// the shell is: devfiles written for upstream start although their project could not be cloned.
std::string pre_stop_script(const Items& execs);
// Output goes to files, since the kubelet waits for as long as a background process holds the hook's own.
std::string post_start_script(const Items& execs, std::string_view log_directory, const PostStartOptions& options = {});

// Links the files of the image's `tooling` folder into a new home with GNU Stow, once. It never fails a start.
std::string home_script(std::string_view home = "/home/user", std::string_view tooling = "/home/tooling");

std::string ask_pass_script(std::string_view passphrase_file);

}  // namespace reckon::devworkspace
