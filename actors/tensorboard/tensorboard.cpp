#include "actors/tensorboard/tensorboard.hpp"

#include "actors/claim/claim.hpp"
#include "actors/claim/mounts.hpp"
#include "actors/common/plan.hpp"
#include "actors/tensorboard/children.hpp"
#include "actors/tensorboard/rollout.hpp"
#include "actors/tensorboard/sources.hpp"
#include "actors/tensorboard/status.hpp"
#include "events/object.hpp"

namespace reckon {
namespace tensorboard {
namespace {

// How long the status of a server that is not up yet is held back. Many starts are over by then, and write it once.
constexpr Duration start_hold = 5s;
// A claim may be a moment behind its Tensorboard, and a predecessor's child a moment from going.
constexpr Duration fault_hold = 3s;

Logs logs_of(const Json& tensorboard) { return locate_logs(tensorboard.get("spec.logspath").str()); }

Wants wants(const View& view) {
  const Json tensorboard = view.object();
  if (!tensorboard || is_terminating(tensorboard)) return {};
  Wants wants{.topics = {sources().virtual_services.served_topic()}};
  for (const Source* source : {&sources().deployments, &sources().services, &sources().virtual_services})
    wants.topics.push_back(source->topic({source->resource.kind, view.key.ns(), view.key.name()}));
  if (const Logs logs = logs_of(tensorboard); !logs.claim.empty()) {
    wants.asks.push_back(claim_key(view.key.ns(), logs.claim));
    wants.topics.push_back(claim_mounts_topic(wants.asks.back()));
  }
  return wants;
}

Json own_deployment(const View& view) {
  const Fact found = view.observed(sources().deployments, view.key.ns(), view.key.name());
  return found && is_controlled_by(found->body, view.object()) ? found->body : Json();
}

// Returns a problem, if there is one. Nothing is routed to another owner's Service.
std::string expose(const View& view, Plan& plan) {
  const ChildState service = plan.ensure(render_service(view.object()));
  if (!view.is_served(sources().virtual_services) || (!service.live && !service.problem.empty()))
    return service.problem;
  Mesh mesh = mesh_of(view);
  mesh.host = view.setting("istio-host").unless_empty().or_else(mesh.host);
  const ChildState route = plan.ensure(render_virtual_service(view.object(), mesh));
  return service.problem.empty() ? route.problem : service.problem;
}

// Returns a problem, if there is one. A server that is running outlives a flaw in the spec, as it was.
std::string ensure_children(const View& view, Plan& plan, const Logs& logs, const Json& deployment) {
  std::string flaw = logs.flaw.empty() ? name_flaw(view.key.name()) : logs.flaw;
  const bool lacks_claim =
      !logs.claim.empty() && claim_state(view, claim_key(view.key.ns(), logs.claim)) == ClaimState::missing;
  if (!deployment && lacks_claim) return flaw;
  std::string problem = flaw.empty() ? plan.ensure(wanted_deployment(view, logs, deployment)).problem : flaw;
  // The Service would select the pods of whoever has the Deployment's name.
  if (!deployment && !problem.empty()) return problem;
  const std::string exposure = expose(view, plan);
  if (lacks_claim) return flaw;  // The status names the claim, whether it went before the children came or after.
  return problem.empty() ? exposure : problem;
}

Duration hold_for(const Json& published, const Logs& logs, const State& state, const Json& deployment) {
  if (is_serving(deployment) || published["readyReplicas"].integer() > 0 || !logs.flaw.empty()) return 0s;
  return state.is_fault ? fault_hold : start_hold;
}

void decide(const View& view, Plan& plan) {
  const Json tensorboard = view.object();
  if (!tensorboard) return plan.because("it is gone");
  if (is_terminating(tensorboard)) return plan.because("it is being deleted; the garbage collector takes its children");
  const Logs logs = logs_of(tensorboard);
  if (!logs.claim.empty()) use_claim(view, plan, claim_key(view.key.ns(), logs.claim));

  const Json deployment = own_deployment(view);
  const State state = state_of(view, logs, ensure_children(view, plan, logs, deployment), deployment);
  plan.because(state.text);
  const Json published = tensorboard["status"];
  plan.publish(next_status(published, state, is_serving(deployment), view.now),
               hold_for(published, logs, state, deployment));
  if (state.is_fault && is_news(published, state) && plan.is_writing_subject())
    plan.announce({.warning = true, .reason = "Failed", .message = state.text});
}

}  // namespace
}  // namespace tensorboard

const ActorKind& tensorboard_actor() {
  static const ActorKind actor{.name = "Tensorboard",
                               .subject = &tensorboard::sources().tensorboards,
                               .wants = tensorboard::wants,
                               .decide = tensorboard::decide};
  return actor;
}

}  // namespace reckon
