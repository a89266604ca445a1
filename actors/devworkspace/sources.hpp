// What the DevWorkspace's actor watches, and which parts of its children are its own.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/child.hpp"
#include "events/source.hpp"

namespace reckon::devworkspace {

struct WorkspaceSources {
  Source workspaces;
  Source pods, warnings;
  Source config_maps, service_accounts, deployments, jobs;
};
const WorkspaceSources& workspace_sources();

struct WorkspaceChildren {
  ChildKind config_map, service_account, deployment, job;
};
const WorkspaceChildren& workspace_children();

// All children and pods that carry this id, whoever owns them.
std::string family_topic(std::string_view ns, std::string_view id);
// The workspaces that have this id, or ask for it.
std::string id_topic(std::string_view ns, std::string_view id);
// The workspaces' running pods that mount this claim.
std::string mounts_topic(const Key& claim);

}  // namespace reckon::devworkspace
