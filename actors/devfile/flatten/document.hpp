#pragma once

#include <string_view>

#include "actors/devfile/flatten/flatten.hpp"

namespace reckon::devworkspace {

// The devfile in a downloaded text, which is YAML or JSON: a devfile of version 2, a DevWorkspace or a
// DevWorkspaceTemplate. Fields that the format does not know are dropped.
Import read_document(std::string_view text);

}  // namespace reckon::devworkspace
