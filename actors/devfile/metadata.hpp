// The files through which a workspace's containers, the project clone among them, read their own devfile.
#pragma once

#include <string_view>

#include "actors/devfile/pod_parts.hpp"

namespace reckon::devworkspace {

// The `data` of the metadata ConfigMap. `exposed_endpoints` is from the routing's status.
Json metadata_files(const Json& workspace, const Json& devfile, const Json& exposed_endpoints);

// Whether such `data`, ours or upstream's, shows that something was imported.
bool shows_imports(const Json& files);

// Adds the ConfigMap's volume and mount, and the variables that point to its files. Call it before adding containers
// from elsewhere, which get the mount but not the variables.
void mount_metadata(PodParts& parts, std::string_view config_map_name);

}  // namespace reckon::devworkspace
