// The commands that look at an object at one moment, and between two.
#pragma once

#include <string>
#include <vector>

#include "adapters/cli/journal_command.hpp"

namespace reckon {

struct ShowOptions {
  SourceOptions source;
  std::vector<std::string> object;
  std::string at;
};

struct DiffOptions {
  SourceOptions source;
  std::vector<std::string> object;
  std::string from;
  std::string to;
};

// `reckon show` and `reckon diff`. Each returns the exit status: 0, or 2 for a failure.
int show_command(const ShowOptions& options, Console& console);
int diff_command(const DiffOptions& options, Console& console);
Command describe_show();
Command describe_diff();

}  // namespace reckon
