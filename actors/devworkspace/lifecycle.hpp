// The three things that a DevWorkspace can be doing. Each is one whole decision, status included.
#pragma once

#include <string>

#include "actors/common/plan.hpp"
#include "actors/operator_config/operator_config.hpp"

namespace reckon::devworkspace {

void run(const View& view, Plan& plan, const std::string& id, const EffectiveConfig& config);
void stop(const View& view, Plan& plan, const std::string& id, const Json& config);
void finalize(const View& view, Plan& plan, const std::string& id, const Json& config);

}  // namespace reckon::devworkspace
