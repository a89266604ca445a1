#pragma once

#include <string>
#include <vector>

#include "adapters/cli/journal_command.hpp"

namespace reckon {

struct ExportOptions {
  SourceOptions source;
  std::string output;
  std::vector<std::string> objects;
  std::string since;
  std::string until;
  bool compress = false;  // Whatever the name of the output.
};

// `reckon export`. Returns the exit status: 0, or 2 if nothing was written.
int export_command(const ExportOptions& options, Console& console);
Command describe_export();

}  // namespace reckon
