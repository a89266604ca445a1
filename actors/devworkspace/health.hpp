// The last phase of a start: a workspace with a main URL is Running once its editor answers there.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/plan.hpp"

namespace reckon::devworkspace {

std::string health_url(std::string_view main_url);

// Has the editor checked again once there is a ready pod. Otherwise one good answer lasts for the whole run.
void doubt_health(Plan& plan);

}  // namespace reckon::devworkspace
