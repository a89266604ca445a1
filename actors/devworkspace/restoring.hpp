// What a start needs from the cluster before its pod can restore a backup.
#pragma once

#include <string_view>

#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

void want_restore(const View& view, Wants& wants);

struct Restoring {
  Progress progress;                 // Ready at once for a workspace that restores nothing.
  std::string_view registry_secret;  // For `pod_parts`.
};
Restoring prepare_restore(const Start& start);

}  // namespace reckon::devworkspace
