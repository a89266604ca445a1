#include "actors/shared_account/shared_account.hpp"

#include "actors/common/converge.hpp"
#include "actors/common/plan.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/sources.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view actor_name = "SharedAccount";

Key account_key(const View& view, std::string_view name) { return {actor_name, view.key.ns(), name}; }

// Each user's counter is the JSON text of {owner, annotations}.
Child render(const View& view) {
  const Source& source = workspace_sources().service_accounts;
  static const ChildKind watched{.source = &source, .owned = {"metadata.ownerReferences"}};
  // One that someone else made is first given our label, and its owners are known only then.
  static const ChildKind unwatched{.source = &source};
  const Json present = view.object().get("metadata.ownerReferences");
  Items owners = present.to_items();
  Json annotations;
  for (const auto& [counter, count] : view.tally().members()) {
    const Json user = parse_json(counter);
    if (!present.find("uid", user.get("owner.uid").str())) owners.push_back(user["owner"]);
    if (user["annotations"]) annotations = apply_merge_patch(annotations, user["annotations"]);
  }
  const Json metadata = Json::object({{"labels", Json::object({{workspace_id_label, ""}})},
                                      {"annotations", annotations},
                                      {"ownerReferences", owners}});
  return {.kind = view.subject ? &watched : &unwatched,
          .name = std::string(view.key.name()),
          .object = Json::object({{"metadata", metadata}, {"automountServiceAccountToken", true}}),
          .ownerless = true};
}

void decide(const View& view, Plan& plan) {
  const Json live = view.object();
  Json answer = Json::object();
  if (live && !is_terminating(live)) {
    answer =
        answer.with("account", Json::object({{"imagePullSecrets", live["imagePullSecrets"]}})
                                   .with_path("metadata.creationTimestamp", live.get("metadata.creationTimestamp")));
  }
  plan.answer(answer);
  if (view.tally().empty()) {
    plan.forget_requests();
    return plan.because("no workspace asks for it to be made");
  }
  // An annotation may be that of a workspace that is still unheard.
  if (!view.all_declared()) return plan.because("not every workspace has said whether it uses it");
  const ChildState state = plan.ensure(render(view));
  if (!state.problem.empty()) plan.answer(answer.with("problem", state.problem).with("refused", state.refused));
  plan.because(state.current ? "each of its workspaces owns it" : "workspaces run as this ServiceAccount");
}

}  // namespace

const ActorKind& shared_account_actor() {
  static const ActorKind actor{.name = actor_name,
                               .subject = &workspace_sources().service_accounts,
                               .on_demand = true,
                               .tally_delay = 200ms,  // Only the first user waits for it, and is not delayed.
                               .wants = [](const View&) { return Wants{.tally = true, .all_declared = true}; },
                               .decide = decide};
  return actor;
}

void want_shared_account(const View& view, std::string_view name, Wants& wants) {
  wants.asks.push_back(account_key(view, name));
}

void use_shared_account(const View& view, Plan& plan, std::string_view name, const Json& annotations) {
  const Json owner = owner_reference(workspace_sources().workspaces.resource, view.object())
                         .with("controller", {})
                         .with("blockOwnerDeletion", {});
  const Json user = Json::object({{"owner", owner}, {"annotations", annotations.unless_empty()}});
  plan.use(account_key(view, name), Members{{user.dump(), 1}});
}

AccountReport shared_account_report(const View& view, std::string_view name) {
  const Json answer = view.answer_of(account_key(view, name));
  return {.account = answer["account"], .problem = answer["problem"].string(), .refused = answer["refused"].boolean()};
}

}  // namespace reckon::devworkspace
