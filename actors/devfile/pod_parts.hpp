// The second phase of a start: what a flattened devfile puts into the pod.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

// Shared variables are repeated in each container, so a devfile that the server stores can ask for a pod that it
// cannot.
inline constexpr std::size_t max_containers_bytes = std::size_t{1024} * 1024;

struct PodParts {
  // Whole but for storage and the metadata ConfigMap. Their mounts name volume components or `projects`, for each of
  // which the storage phase provides a volume. Only overrides and the config's init containers may name others.
  Items containers;
  Items init_containers;  // The one that clones or restores the projects, the home's, the devfile's, the config's.
  Items volumes;          // Those that need no storage: the backup registry's credentials, and SSH ask-pass.
  Items volume_mounts;    // For every container and init container of the pod, after its own.
  std::string problem;    // The devfile is invalid. Fails the workspace as a BadRequest, after it counts as resolved.
};

// Of the workspace, reads the metadata. `registry_secret` names the Secret, if any, with which a backup is restored.
PodParts pod_parts(const Json& workspace, std::string_view id, const Json& devfile, const Json& config,
                   std::string_view registry_secret = {});

Json volume_mount(std::string_view volume, std::string_view path);

// {component: [endpoint]}, as in a DevWorkspaceRouting's `spec.endpoints`.
Json endpoints_by_container(const Json& devfile);

// Whether a container mounts the sources, so that there is a `projects` volume even if none is declared.
bool mounts_sources(const Json& devfile);

}  // namespace reckon::devworkspace
