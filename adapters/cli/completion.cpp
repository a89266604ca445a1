#include "adapters/cli/completion.hpp"

#include <fmt/core.h>

namespace reckon {
namespace {

// Help text goes between single quotes, and zsh gives meaning to brackets and colons.
std::string tame(std::string text) {
  std::erase_if(text, [](char c) { return std::string_view("'\\[]:").find(c) != std::string_view::npos; });
  return text;
}

std::string bash_script(const std::vector<CommandSummary>& commands) {
  std::string names = "--help --version";
  std::string cases;
  for (const CommandSummary& command : commands) {
    names += " " + command.name;
    std::string flags;
    for (const auto& flag : command.flags) flags += " --" + flag.name;
    cases += fmt::format("    {}) words='{}' ;;\n", command.name, flags);
  }
  return fmt::format(R"(_reckon() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    words='{}'
  elif [[ $current != -* ]]; then
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _reckon reckon
)",
                     cases, names);
}

std::string zsh_script(const std::vector<CommandSummary>& commands) {
  std::string names;
  std::string cases;
  for (const CommandSummary& command : commands) {
    names += fmt::format(" '{}:{}'", command.name, tame(command.help));
    cases += fmt::format("  {}) _arguments", command.name);
    for (const auto& flag : command.flags) {
      cases +=
          fmt::format(" \\\n    '*--{}[{}]{}'", flag.name, tame(flag.help), flag.takes_value ? ":value:_files" : "");
    }
    cases += " '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef reckon
local -a subcommands=({} )
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, cases);
}

std::string fish_script(const std::vector<CommandSummary>& commands) {
  std::string script;
  for (const CommandSummary& command : commands) {
    script +=
        fmt::format("complete -c reckon -f -n __fish_use_subcommand -a {} -d '{}'\n", command.name, tame(command.help));
    for (const auto& flag : command.flags) {
      script += fmt::format("complete -c reckon -n '__fish_seen_subcommand_from {}' -l {}{} -d '{}'\n", command.name,
                            flag.name, flag.takes_value ? " -r" : "", tame(flag.help));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(std::string_view shell, const std::vector<CommandSummary>& commands) {
  if (shell == "bash") return bash_script(commands);
  return shell == "zsh" ? zsh_script(commands) : fish_script(commands);
}

}  // namespace reckon
