// What a devfile says about taking its projects from a backup rather than from their repositories.
#pragma once

#include <string>

#include "events/json.hpp"

namespace reckon::devworkspace {

bool asks_for_restore(const Json& devfile);

struct Backup {
  std::string image;  // The one that the devfile names, or the workspace's own in the config's registry.
  std::string problem;
};
Backup backup_to_restore(const Json& workspace, const Json& devfile, const Json& config);

}  // namespace reckon::devworkspace
