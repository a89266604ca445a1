// What upstream's deployment passes to its controller in the environment.
#pragma once

#include <string_view>
#include <vector>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view config_namespace_setting = "devworkspace-config-namespace";
inline constexpr std::string_view project_clone_image_setting = "project-clone-image";
inline constexpr std::string_view cleanup_image_setting = "pvc-cleanup-image";
inline constexpr std::string_view backup_image_setting = "project-backup-image";
inline constexpr std::string_view oauth_proxy_image_setting = "oauth-proxy-image";
inline constexpr std::string_view api_server_host_setting = "api-server-host";

std::vector<Setting> operator_settings();

}  // namespace reckon::devworkspace
