#include "actors/workspace/system.hpp"

#include "actors/claim/claim.hpp"
#include "actors/common/istio.hpp"
#include "actors/common/plan.hpp"
#include "actors/common/restart_policy.hpp"
#include "actors/workspace/admission.hpp"
#include "actors/workspace/sources.hpp"
#include "actors/workspace/workspace.hpp"
#include "actors/workspace_kind/admission.hpp"
#include "actors/workspace_kind/sources.hpp"
#include "actors/workspace_kind/usage.hpp"
#include "actors/workspace_kind/workspace_kind.hpp"

namespace reckon {
namespace {

// A Workspace that another deployment serves. It only declares its kind, whose counts and finalizer span the cluster.
const ActorKind& remote_workspace_actor() {
  static const ActorKind actor{.name = "RemoteWorkspace",
                               .subject = &workspace::sources().remote_workspaces,
                               .wants = [](const View&) { return Wants{}; },
                               .decide =
                                   [](const View& view, Plan& plan) {
                                     if (!view.subject) return plan.because("it is gone");
                                     plan.use(kind_of(view.object()), usage_of(view.object()));
                                     plan.because("it is outside our namespaces, and only counts towards its kind");
                                   }};
  return actor;
}

std::vector<const Source*> sources_for(const Json& settings) {
  const workspace::Sources& own = workspace::sources();
  std::vector<const Source*> all{
      &own.workspaces, &workspace_kind_source(), &kind_image_source(),  &claim_source(),    &own.pods,
      &own.warnings,   &own.namespaces,          &own.service_accounts, &own.role_bindings, &own.stateful_sets,
      &own.services,   &own.remote_workspaces};
  if (settings["use-istio"].boolean()) all.push_back(&own.virtual_services);
  return all;
}

}  // namespace

const System& workspaces_system() {
  static const System system{
      .name = "workspaces",
      .settings = with_istio_settings(
          {{"use-istio", "USE_ISTIO", false, "Give each Workspace an Istio VirtualService"}, restart_policy_setting()}),
      .kinds = {&workspace_actor(), &remote_workspace_actor(), &workspace_kind_actor(), &claim_actor()},
      .sources = sources_for,
      .hooks = {&workspace_hook, &workspace_kind_hook}};
  return system;
}

}  // namespace reckon
