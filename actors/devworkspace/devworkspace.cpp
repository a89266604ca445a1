#include "actors/devworkspace/devworkspace.hpp"

#include <algorithm>

#include "actors/claim/claim.hpp"
#include "actors/common/pod_health.hpp"
#include "actors/devworkspace/account.hpp"
#include "actors/devworkspace/ask_pass_actor.hpp"
#include "actors/devworkspace/automount.hpp"
#include "actors/devworkspace/cleanup.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/imports.hpp"
#include "actors/devworkspace/lifecycle.hpp"
#include "actors/devworkspace/restoring.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/storage.hpp"
#include "actors/devworkspace/trouble.hpp"
#include "actors/devworkspace_access/access.hpp"
#include "actors/devworkspace_admission/registration.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "actors/devworkspace_upkeep/upkeep.hpp"
#include "actors/operator_config/namespace_overrides.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

bool is_started(const Json& workspace) { return workspace.get("spec.started").boolean(); }

std::string bound_account(const Json& workspace, const std::string& id, const Json& config) {
  return has_finalizer(workspace, rbac_finalizer) ? account_name(id, config) : "";
}

// Null until the configs, which must be all that it has asked so far, have answered.
Json answered_config(const View& view, const Wants& wants) {
  const auto has_answered = [&](const Key& config) { return !view.answer_of(config).is_null(); };
  return std::all_of(wants.asks.begin(), wants.asks.end(), has_answered) ? config_with_known_claim(view).config
                                                                         : Json();
}

void want_claims(const View& view, const std::string& id, const Json& config, Wants& wants) {
  const Json workspace = view.object();
  for (const Key& claim : candidate_claims(view, id, config)) {
    wants.asks.push_back(claim);
    if (!is_terminating(workspace) || !has_finalizer(workspace, storage_finalizer)) continue;
    wants.topics.push_back(claim_kept_topic(claim));
    // A claim may have thousands of pods, which matter only for placing the Job.
    const bool needs_job = is_claim_kept(view, claim) || is_che_claim(claim);
    if (needs_job && !view.observed(workspace_sources().jobs, view.key.ns(), cleanup_job_name(id)))
      wants.topics.push_back(mounts_topic(claim));
  }
  if (is_terminating(workspace)) return;
  for (const Key& claim : mounted_claims(view, id)) {
    if (std::find(wants.asks.begin(), wants.asks.end(), claim) == wants.asks.end()) wants.asks.push_back(claim);
  }
}

Wants wants(const View& view) {
  const Json workspace = view.object();
  if (!workspace) return {};
  const std::string id = wanted_id(workspace);
  const std::string_view ns = view.key.ns();
  Wants wants{.topics = {family_topic(ns, id), routing_topic(ns, routing_name(id))}};
  if (awaits_chosen_id(workspace)) wants.topics = {id_topic(ns, id)};
  want_config(view, wants);
  const Json config = answered_config(view, wants);
  if (config) want_claims(view, id, config, wants);
  want_registration(view, wants);
  want_access(view, bound_account(workspace, id, config), wants);

  const bool leaving = is_terminating(workspace);
  const bool reached_storage =
      has_finalizer(workspace, rbac_finalizer) || workspace.get("status.conditions").find("type", "StorageReady");
  if (!leaving && reached_storage) want_ask_pass(view, wants);
  if (!leaving && !is_started(workspace)) return wants;
  if (!leaving) {
    if (config) want_imports(view, id, config, wants);
    want_automounts(view, id, config, wants);
    want_account(view, config, wants);
    want_restore(view, wants);
  }
  want_namespace_overrides(view, wants);
  for (const Json& pod : leaving ? pods_of_job(view, cleanup_job_name(id)) : pods_of_deployment(view, id))
    wants.topics.push_back(warning_topic(object_uid(pod)));
  return wants;
}

// It has no children yet, and goes on by itself when the annotation is corrected or the id falls free.
void take_chosen_id(const View& view, Plan& plan, const std::string& id) {
  const std::string problem = chosen_id_problem(view);
  plan.because(problem.empty() ? "it takes the id that it asks for" : problem);
  plan.publish(problem.empty() ? Json::object({{"devworkspaceId", id}})
                               : Json::object({{"devworkspaceId", ""}, {"phase", "Failed"}, {"message", problem}}));
}

void declare_claims(const View& view, Plan& plan, const std::string& id, const Json& config) {
  if (const Key claim = claim_in_use(view, id, config); !claim.empty()) share_claim(plan, claim);
  for (const Key& claim : mounted_claims(view, id)) share_claim(plan, claim);
}

void decide(const View& view, Plan& plan) {
  const Json workspace = view.object();
  if (!workspace) return plan.because("it is gone");
  const std::string id = wanted_id(workspace);
  const EffectiveConfig config = config_with_known_claim(view);
  if (!is_terminating(workspace)) declare_claims(view, plan, id, config.config);
  declare_access(view, plan, bound_account(workspace, id, config.config));

  if (is_terminating(workspace)) return finalize(view, plan, id, config.config);
  declare_upkeep(view, plan);
  if (awaits_chosen_id(workspace)) return take_chosen_id(view, plan, id);
  is_started(workspace) ? run(view, plan, id, config) : stop(view, plan, id, config.config);
}

}  // namespace

const ActorKind& devworkspace_actor() {
  static const ActorKind actor{
      .name = "DevWorkspace", .subject = &workspace_sources().workspaces, .wants = wants, .decide = decide};
  return actor;
}

}  // namespace reckon::devworkspace
