#pragma once

#include <string>
#include <vector>

#include "events/json.hpp"

namespace reckon::devworkspace {

// The features of upstream that a DevWorkspace or its config asks for and that reckon lacks, each named by the field
// that asks. Running without one would give another workspace than its owner described.
std::vector<std::string> unbuilt_features(const Json& workspace, const Json& config);

}  // namespace reckon::devworkspace
