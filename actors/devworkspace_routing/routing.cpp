#include "actors/devworkspace_routing/routing.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/plan.hpp"
#include "actors/common/restart_policy.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace_routing/exposure.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "actors/operator_config/settings.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

// None of our classes adds it, but a routing may have it from a class that it had before.
constexpr std::string_view finalizer = "devworkspacerouting.controller.devfile.io";
constexpr Duration preparing_hold = 2s;

std::string_view class_of(const Json& routing) { return routing.get("spec.routingClass").str(); }
bool needs_certificate(std::string_view name) { return name == "cluster-tls" || name == "web-terminal"; }
bool is_guarded(std::string_view name) { return name == "openshift-oauth"; }
bool needs_hosts(std::string_view name) { return name == "basic" || is_guarded(name); }
bool is_ours(std::string_view name) {
  return name.empty() || needs_hosts(name) || name == "cluster" || needs_certificate(name);
}
bool is_stopped(const Json& routing) { return annotation(routing, routing_started_annotation) == "false"; }

Wants wants(const View& view) {
  const Json routing = view.object();
  if (!routing || !is_ours(class_of(routing))) return {};
  Wants wants{.topics = {openshift_topic()}};
  if (is_stopped(routing)) return wants;
  wants.topics.push_back(routed_topic(view.key.ns(), routing.get("spec.devworkspaceId").str()));
  if (!needs_hosts(class_of(routing))) return wants;
  wants.asks.push_back(global_config_key(view));
  for (const std::string& name : routing::discoverable_names(routing, is_guarded(class_of(routing))))
    wants.topics.push_back(discoverable_topic(view.key.ns(), name));
  return wants;
}

void report(Plan& plan, const Json& rest, std::string_view phase, const std::string& message, Duration hold = 0s) {
  plan.publish(rest.with("phase", phase).with("message", message), hold);
  plan.because(fmt::format("{}: {}", phase, message));
}

void fail(const View& view, Plan& plan, const std::string& message) {
  report(plan, view.object()["status"], "Failed", message);
}

std::string find_twins(const std::vector<Child>& children) {
  std::set<std::pair<const ChildKind*, std::string_view>> seen;
  for (const Child& child : children) {
    if (!seen.emplace(child.kind, child.name).second)
      return fmt::format("Two endpoints need the {} {}; rename one", child.kind->source->resource.kind, child.name);
  }
  return {};
}

void provide(const View& view, Plan& plan, const routing::Exposure& exposure) {
  if (const std::string twins = find_twins(exposure.children); !twins.empty()) return fail(view, plan, twins);
  std::string refusal;
  std::string awaited;
  std::string problem;
  for (const Child& child : exposure.children) {
    const ChildState state = plan.ensure(child);
    if (state.refused) refusal = state.problem;
    if (!state.problem.empty()) problem = state.problem;
    if (!state.current) awaited = fmt::format("Waiting for the {} {}", child.kind->source->resource.kind, child.name);
  }
  if (!refusal.empty()) return fail(view, plan, refusal);
  for (const ChildKind* kind : {&routing_kinds().service, &routing_kinds().ingress, &routing_kinds().route}) {
    // An endpoint that is no longer wanted but still open must not go unnoticed.
    if (std::string stuck = plan.prune(*kind); !stuck.empty()) problem = std::move(stuck);
  }
  if (!problem.empty() || !awaited.empty())
    return report(plan, view.object()["status"], "Preparing", problem.empty() ? awaited : problem, preparing_hold);
  report(plan, Json::object({{"exposedEndpoints", exposure.endpoints}, {"podAdditions", exposure.pod_additions}}),
         "Ready", "The endpoints are exposed");
}

// A workspace applies its routing's additions at once, so it is here that a new image waits for the next start.
Json proxy_image(const View& view) {
  const Json running =
      restarts_wait(view) ? view.object().get("status.podAdditions.containers").at(0)["image"] : Json();
  return running.or_else(view.setting(oauth_proxy_image_setting));
}

void decide(const View& view, Plan& plan) {
  const Json routing = view.object();
  if (!routing) return plan.because("it is gone");
  const std::string_view name = class_of(routing);
  if (!is_ours(name)) return plan.because("its class belongs to another controller");
  if (is_terminating(routing)) {
    plan.set_finalizer(finalizer, false);
    return plan.because("it is being deleted, and its children go with it");
  }
  if (name.empty()) return fail(view, plan, "spec.routingClass is not set");
  if ((needs_certificate(name) || is_guarded(name)) && !is_openshift(view))
    return fail(view, plan, fmt::format("The routing class {} needs OpenShift", name));
  if (is_stopped(routing)) return report(plan, {}, "Stopped", "The workspace is stopped");
  if (routing.get("status.phase") == "Failed") {
    plan.forget_requests();  // So that the next start asks the server again, whatever it said before.
    return plan.because("it has failed, and stays so until it is stopped");
  }
  if (!needs_hosts(name)) return provide(view, plan, routing::expose_inside(routing, needs_certificate(name)));

  const Json suffix = global_config(view).get("routing.clusterHostSuffix");
  // The config may only be on its way back, and a failure would stop the workspace.
  if (suffix.empty() && routing.get("status.phase") == "Ready")
    return plan.because("there is no host suffix, so it stays as it is");
  if (suffix.empty()) {
    return fail(
        view, plan,
        fmt::format(
            "The routing class {} needs config.routing.clusterHostSuffix in the global DevWorkspaceOperatorConfig",
            name));
  }
  provide(view, plan,
          is_guarded(name) ? routing::expose_guarded(routing, suffix.str(), proxy_image(view).str())
                           : routing::expose_outside(routing, suffix.str(), is_openshift(view)));
}

}  // namespace

const ActorKind& routing_actor() {
  static const ActorKind actor{
      .name = "DevWorkspaceRouting", .subject = &routing_source(), .wants = wants, .decide = decide};
  return actor;
}

}  // namespace reckon::devworkspace
