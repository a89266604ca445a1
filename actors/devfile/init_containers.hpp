// The init containers that come from no component. Each function adds to the pod, or returns a problem.
#pragma once

#include <string>

#include "actors/devfile/pod_parts.hpp"

namespace reckon::devworkspace {

// `common` holds the variables that every container gets. Both add nothing to a pod that needs no projects.
std::string add_project_clone(PodParts& parts, const Json& devfile, const Json& config, const Items& common);
std::string add_restore(PodParts& parts, const Json& workspace, const Json& devfile, const Json& config,
                        const Items& common, std::string_view registry_secret);

// Each of the config's `initContainers` is merged into the pod's of the same name, or else follows the pod's.
std::string add_configured_init_containers(PodParts& parts, const Json& devfile, const Json& config);

}  // namespace reckon::devworkspace
