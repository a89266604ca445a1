#include "actors/devfile/scripts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reckon::devworkspace {
namespace {

bool is_name_start(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_name_part(char c) { return is_name_start(c) || (c >= '0' && c <= '9'); }
bool is_path_part(char c) { return is_name_part(c) || c == '/' || c == '.' || c == '-'; }

std::size_t skip(std::string_view text, std::size_t from, bool (*matches)(char)) {
  return static_cast<std::size_t>(std::find_if_not(text.begin() + from, text.end(), matches) - text.begin());
}

std::string literal(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string_view(R"('\'')") : std::string_view(&c, 1);
  return word + "'";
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

std::string directory_word(std::string_view path) {
  std::string word = "\"";
  if (path == "~" || path.starts_with("~/")) {
    word += "${HOME}";
    path.remove_prefix(1);
  }
  while (!path.empty()) {
    const std::size_t reference = reference_length(path);
    if (reference == 0 && std::string_view(R"($`"\)").find(path[0]) != std::string_view::npos) word += '\\';
    const std::size_t length = std::max<std::size_t>(reference, 1);
    word += path.substr(0, length);
    path.remove_prefix(length);
  }
  return word + '"';
}

// With `eval`, a stray brace, quote or backslash in one command line cannot swallow the lines around it.
std::string command_lines(const Items& execs) {
  std::string lines;
  for (const Json& exec : execs) {
    if (!exec["workingDir"].empty()) lines += fmt::format("cd -- {} && ", directory_word(exec["workingDir"].str()));
    lines += fmt::format("eval {}\n", literal(exec["commandLine"].str()));
  }
  return lines;
}

}  // namespace

std::string pre_stop_script(const Items& execs) { return command_lines(execs); }

std::string post_start_script(const Items& execs, std::string_view log_directory) {
  return fmt::format("exec >{0}/poststart-stdout.txt 2>{0}/poststart-stderr.txt\n{1}", literal(log_directory),
                     command_lines(execs));
}

std::string ask_pass_script(std::string_view passphrase_file) {
  return fmt::format(R"(#!/bin/sh
file={}
[ -f "$file" ] && exec cat "$file"
echo "ssh-askpass: no passphrase is mounted at $file" >&2
exit 1
)",
                     literal(passphrase_file));
}

}  // namespace reckon::devworkspace
