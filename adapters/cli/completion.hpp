#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reckon {

struct CommandSummary {
  struct Flag {
    std::string name;  // Without its dashes.
    std::string help;
    bool takes_value = false;
  };

  std::string name;
  std::string help;
  std::vector<Flag> flags;
};

// A completion script for "bash", "zsh" or "fish".
std::string completion_script(std::string_view shell, const std::vector<CommandSummary>& commands);

}  // namespace reckon
