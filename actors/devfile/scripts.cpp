#include "actors/devfile/scripts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

bool is_name_start(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_name_part(char c) { return is_name_start(c) || (c >= '0' && c <= '9'); }
bool is_path_part(char c) { return is_name_part(c) || c == '/' || c == '.' || c == '-'; }

std::size_t skip(std::string_view text, std::size_t from, bool (*matches)(char)) {
  return static_cast<std::size_t>(std::find_if_not(text.begin() + from, text.end(), matches) - text.begin());
}

// The length of the variable reference with which `text` starts, or zero.
std::size_t reference_length(std::string_view text) {
  const bool braced = text.starts_with("${");
  const std::size_t name = braced ? 2 : 1;
  if (!text.starts_with('$') || name == text.size() || !is_name_start(text[name])) return 0;
  std::size_t end = skip(text, name, is_name_part);
  if (!braced) return end;
  if (text.substr(end).starts_with(":-")) end = skip(text, end + 2, is_path_part);
  return text.substr(end).starts_with('}') ? end + 1 : 0;
}

std::string with_variables(std::string_view text) {
  std::string word;
  while (!text.empty()) {
    const std::size_t reference = reference_length(text);
    if (reference == 0 && std::string_view(R"($`"\)").find(text[0]) != std::string_view::npos) word += '\\';
    const std::size_t length = std::max<std::size_t>(reference, 1);
    word += text.substr(0, length);
    text.remove_prefix(length);
  }
  return word;
}

std::string directory_word(std::string_view path) {
  const bool from_home = path == "~" || path.starts_with("~/");
  return fmt::format(R"("{}{}")", from_home ? "${HOME}" : "", with_variables(path.substr(from_home ? 1 : 0)));
}

// With `eval`, a stray brace, quote or backslash in one command line cannot swallow the lines around it.
std::string command_lines(const Items& execs) {
  std::string lines;
  for (const Json& exec : execs) {
    if (!exec["workingDir"].empty()) lines += fmt::format("cd -- {}\n", directory_word(exec["workingDir"].str()));
    lines += fmt::format("eval {}\n", shell_literal(exec["commandLine"].str()));
  }
  return lines;
}

std::string strict_command_lines(const Items& execs) {
  std::string lines = "set -e\n";
  for (const Json& exec : execs) {
    for (const Json& entry : exec["env"].items()) {
      lines += fmt::format("export {}=\"{}\"\n", entry["name"].str(), with_variables(entry["value"].str()));
    }
    if (!exec["workingDir"].empty()) lines += fmt::format("cd -- {}\n", directory_word(exec["workingDir"].str()));
    // `set -e` passes over a line such as `test -f a && b`, but not over an `eval` that ends with it.
    const std::string_view ending = &exec == &execs.back() ? "" : "\n\n:";
    lines += fmt::format("eval {}\n", shell_literal(fmt::format("{}{}", exec["commandLine"].str(), ending)));
  }
  return lines;
}

std::int64_t whole_seconds(Duration time) { return std::chrono::ceil<std::chrono::seconds>(time).count(); }

// Sets `hook_limit` to the best that the image's `timeout` can do: an old BusyBox has no -k, and some have none.
std::string choice_of_limit(Duration timeout) {
  if (timeout <= 0s) return "hook_limit=\n";
  return fmt::format(R"(hook_limit=
for hook_tool in 'timeout' 'timeout -k 5'; do $hook_tool 60 true 2>/dev/null && hook_limit="$hook_tool {}"; done
[ -n "$hook_limit" ] || echo 'postStart: the image has no timeout program, so there is no time limit' >>"$hook_errors"
)",
                     whole_seconds(timeout));
}

// The kubelet reports what a hook that failed wrote to its own standard error.
std::string supervised(const Items& execs, std::string_view log_directory, const PostStartOptions& options) {
  const std::int64_t pause = whole_seconds(options.pause_on_failure);
  return fmt::format(R"(hook_output={0}/poststart-stdout.txt hook_errors={0}/poststart-stderr.txt
true 2>/dev/null >"$hook_output" >"$hook_errors" || hook_output=/dev/null hook_errors=/dev/null
{1}$hook_limit /bin/sh -c {2} >>"$hook_output" 2>>"$hook_errors" && exit 0
hook_status=$?
case "$hook_status:$hook_limit" in
  124:?* | 137:?* | 143:?*) echo "postStart: the commands were cut off, with status $hook_status; postStartTimeout is ${{hook_limit##* }}s" ;;
  *) echo "postStart: a command failed with status $hook_status" ;;
esac >>"$hook_errors"
tail -n 5 "$hook_errors" >&2
{3}exit "$hook_status"
)",
                     shell_literal(log_directory), choice_of_limit(options.timeout.value_or(0s)),
                     shell_literal(strict_command_lines(execs)), pause > 0 ? fmt::format("sleep {}\n", pause) : "");
}

bool traps_errors(const Json& exec) {
  for (const std::string& line : text::split(exec["commandLine"].str(), '\n')) {
    if (line.find(" ERR", line.find("trap ")) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

std::string shell_literal(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string_view(R"('\'')") : std::string_view(&c, 1);
  return word + "'";
}

bool is_shell_name(std::string_view text) {
  return !text.empty() && is_name_start(text[0]) && skip(text, 0, is_name_part) == text.size();
}

bool pauses_on_failure(const Items& execs, const PostStartOptions& options) {
  return options.pause_on_failure > 0s && (options.timeout || std::none_of(execs.begin(), execs.end(), traps_errors));
}

std::string pre_stop_script(const Items& execs) { return command_lines(execs); }

std::string post_start_script(const Items& execs, std::string_view log_directory, const PostStartOptions& options) {
  if (options.timeout || pauses_on_failure(execs, options)) return supervised(execs, log_directory, options);
  return fmt::format("exec >{0}/poststart-stdout.txt 2>{0}/poststart-stderr.txt\n{1}", shell_literal(log_directory),
                     command_lines(execs));
}

// The files that Stow's ignore list leaves out are those that programs write to, so the user gets copies.
std::string home_script(std::string_view home, std::string_view tooling) {
  return fmt::format(R"(home={} tooling={}
if [ -f "$home/.stow_completed" ]; then
  echo "The home is filled already. To fill it again, delete $home/.stow_completed and restart the workspace."
elif command -v stow >/dev/null 2>&1; then
  stow --no-folding --verbose=2 --dir="$tooling" --target="$home" . >"$home/.stow.log" 2>&1
  for file in .bash_profile .bashrc .viminfo; do
    [ -e "$home/$file" ] || [ ! -f "$tooling/$file" ] || cp "$tooling/$file" "$home/$file"
  done
  touch "$home/.stow_completed"
else
  echo 'The image has no stow, so the home is left as it is.'
fi
exit 0
)",
                     shell_literal(home), shell_literal(tooling));
}

std::string ask_pass_script(std::string_view passphrase_file) {
  return fmt::format(R"(#!/bin/sh
file={}
[ -f "$file" ] && exec cat "$file"
echo "ssh-askpass: no passphrase is mounted at $file" >&2
exit 1
)",
                     shell_literal(passphrase_file));
}

}  // namespace reckon::devworkspace
