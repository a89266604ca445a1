#pragma once

#include "adapters/cli/console.hpp"
#include "adapters/cli/run_options.hpp"

namespace reckon {

// As typed.
struct RenderFlags {
  std::vector<std::string> files;
  std::vector<std::string> more_files;
  std::string ns = "default";
  bool openshift = false;
  bool json = false;
  RunOptions run;  // For the settings.
};

// `reckon render`. Returns 0, or 1 if a given object ends in an error. Throws UsageError for input that it cannot use.
int render_command(const RenderFlags& flags, const Environment& environment, Console& console);
Command describe_render();

}  // namespace reckon
