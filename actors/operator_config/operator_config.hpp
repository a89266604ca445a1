// The actor of a DevWorkspaceOperatorConfig, and the config that results for a workspace. The actor answers those who
// ask it, so a change reaches only the workspaces that use it.
#pragma once

#include <string>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const Source& operator_config_source();
const ActorKind& operator_config_actor();

// The global config over the defaults: {routing, workspace, ...}, as in a DevWorkspaceOperatorConfig's `config`.
// The reader must ask the actor at `global_config_key`.
Key global_config_key(const View& view);
Json global_config(const View& view);

struct EffectiveConfig {
  // Laid out like the global config, with every default filled in; a flag that is absent is false. The settings give
  // `workspace.projectClone.image`, `workspace.restore.image` and `routing.apiServerHost`. `routing.proxyConfig`
  // includes the cluster's proxy and has no empty member; it is absent if neither names one.
  Json config;
  std::string warning;  // Why the external config that the workspace names is not applied.
};

// For an actor whose subject is a DevWorkspace: adds the configs that it needs, and merges them once answered.
void want_config(const View& view, Wants& wants);
EffectiveConfig effective_config(const View& view);

}  // namespace reckon::devworkspace
