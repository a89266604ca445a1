// A namespace's credentials for the registry of backups. Where a restore or a backup needs them and they are missing,
// this actor copies the Secret that the global config names out of the config namespace. It never changes a Secret
// that exists, whoever made it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/plan.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view registry_auth_name = "devworkspace-backup-registry-auth";

std::vector<const Source*> registry_auth_sources();
const ActorKind& registry_auth_actor();

// With none of these set, the registry is used without credentials.
struct RegistryAuth {
  bool present = false;
  bool pending = false;  // A copy is being made.
  std::string problem;   // No copy can be made.
};

// For an actor in the namespace, which also asks the global config. `config` is the one that applies to it.
void want_registry_auth(const View& view, Wants& wants);
RegistryAuth registry_auth(const View& view, Plan& plan, const Json& config);

}  // namespace reckon::devworkspace
