// What upstream's deployment passes to its controller in the environment.
#pragma once

#include <string_view>
#include <vector>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view config_namespace_setting = "devworkspace-config-namespace";
inline constexpr std::string_view project_clone_image_setting = "project-clone-image";
inline constexpr std::string_view cleanup_image_setting = "pvc-cleanup-image";

std::vector<Setting> operator_settings();

}  // namespace reckon::devworkspace
