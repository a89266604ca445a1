#include "actors/devworkspace/system.hpp"

#include "actors/automount/git_actor.hpp"
#include "actors/automount/sources.hpp"
#include "actors/claim/claim.hpp"
#include "actors/common/restart_policy.hpp"
#include "actors/devworkspace/ask_pass_actor.hpp"
#include "actors/devworkspace/cleanup_on_stop.hpp"
#include "actors/devworkspace/devworkspace.hpp"
#include "actors/devworkspace/imports.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace_access/access.hpp"
#include "actors/devworkspace_admission/hooks.hpp"
#include "actors/devworkspace_admission/registration.hpp"
#include "actors/devworkspace_routing/routing.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "actors/devworkspace_upkeep/backup_job.hpp"
#include "actors/devworkspace_upkeep/schedule.hpp"
#include "actors/devworkspace_upkeep/upkeep.hpp"
#include "actors/download/download.hpp"
#include "actors/operator_config/namespace_overrides.hpp"
#include "actors/operator_config/openshift.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "actors/operator_config/settings.hpp"
#include "actors/registry_auth/registry_auth.hpp"
#include "actors/shared_account/shared_account.hpp"

namespace reckon {
namespace devworkspace {
namespace {

std::vector<const Source*> sources_for(const Json& /*settings*/) {
  const WorkspaceSources& own = workspace_sources();
  std::vector<const Source*> all{&own.workspaces,
                                 &own.pods,
                                 &own.warnings,
                                 &own.config_maps,
                                 &own.service_accounts,
                                 &own.deployments,
                                 &own.jobs,
                                 &owned_secret_source(),
                                 &claim_source(),
                                 &image_stream_source(),
                                 &ask_pass_source(),
                                 &template_source(),
                                 &operator_config_source(),
                                 &namespace_source(),
                                 &namespaced_config_source()};
  for (const std::vector<const Source*>& more :
       {routing_sources(), openshift_sources(), access_sources(), all_automount_sources(), registration_sources(),
        registry_auth_sources()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

System make_system() {
  System system{.name = "devworkspace",
                .settings = operator_settings(),
                .kinds = {&devworkspace_actor(), &routing_actor(), &operator_config_actor(), &access_actor(),
                          &ask_pass_actor(), &git_actor(), &shared_account_actor(), &download_actor(),
                          &registry_auth_actor(), &schedule_actor(), &upkeep_actor(), &claim_actor()},
                .sources = sources_for,
                .hooks = {&mutating_hook(), &validating_hook()}};
  system.settings.push_back(restart_policy_setting());
  system.settings.push_back(link_local_setting());
  return system;
}

}  // namespace
}  // namespace devworkspace

const System& devworkspace_system() {
  static const System system = devworkspace::make_system();
  return system;
}

}  // namespace reckon
