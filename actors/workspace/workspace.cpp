#include "actors/workspace/workspace.hpp"

#include <fmt/core.h>

#include "actors/claim/claim.hpp"
#include "actors/common/plan.hpp"
#include "actors/common/pod_health.hpp"
#include "actors/common/restart_policy.hpp"
#include "actors/workspace/activity.hpp"
#include "actors/workspace/children.hpp"
#include "actors/workspace/pod_spec.hpp"
#include "actors/workspace/sources.hpp"
#include "actors/workspace/state.hpp"
#include "actors/workspace_kind/usage.hpp"
#include "events/object.hpp"

namespace reckon {
namespace workspace {
namespace {

// How long a passing state is held back. Most starts are over by then, and write their status once.
constexpr Duration status_hold = 3s;
// Once the status says that a pod is being replaced, the steps on the way to the new one add little.
constexpr Duration replacement_hold = 20s;

Wants wants(const View& view) {
  const Json workspace = view.object();
  if (!workspace || is_terminating(workspace)) return {};
  Wants wants{.topics = {family_topic(view.key.ns(), view.key.name())}, .asks = claims_of(workspace)};
  wants.asks.push_back(kind_of(workspace));
  for (const Source* workload : {&sources().stateful_sets, &sources().pods}) {
    for (const Fact& fact : view.observed(*workload)) wants.topics.push_back(warning_topic(object_uid(fact->body)));
  }
  if (view.answer_of(kind_of(workspace))["activityRules"]) {
    wants.topics.push_back(sources().namespaces.topic({"Namespace", "", view.key.ns()}));
  }
  return wants;
}

// The fields that the CRD requires.
const Json& blank_status() {
  static const Json status = parse_json(R"({"activity": {"lastActivity": 0, "lastUpdate": 0}, "lastRunningTime": 0,
      "pauseTime": 0, "pendingRestart": false, "podTemplateOptions": {"imageConfig": {}, "podConfig": {}},
      "podTemplatePod": {"name": "", "nodeName": ""}})");
  return status;
}

Json describe_pod(const Json& pod, std::string_view service_account) {
  return Json::object({{"name", object_name(pod)},
                       {"nodeName", pod.get("spec.nodeName").str()},
                       {"serviceAccountName", service_account},
                       {"containers", pod.get("spec.containers").unless_empty()},
                       {"initContainers", pod.get("spec.initContainers").unless_empty()}});
}

Json ports_of(const Json& stateful_set) {
  return stateful_set.get("spec.template.spec.containers").find("name", main_container)["ports"];
}

void require(const std::string& problem) {
  if (!problem.empty()) throw Flaw(problem);
}

// One decision about a Workspace that exists. A Flaw ends it early, and leaves the other children as they are.
class Turn {
 public:
  Turn(const View& view, Plan& plan) : view_(view), plan_(plan), published_(view.object()["status"]) {
    status_ = published_ ? published_ : blank_status();
  }

  void run() {
    try {
      const Blueprint blueprint = resolve();
      if (follow_redirects(blueprint))
        return plan_.because("it is paused and does not defer updates, so it follows its redirects");
      const ChildState account = plan_.ensure(render_service_account(blueprint));
      require(account.problem);
      if (!account.live) return plan_.because("it has no ServiceAccount yet, which its pod will need");
      const ChildState workload = ensure_workload(blueprint, account.name);
      if (!workload.live) return plan_.because("it has no StatefulSet yet");
      report(blueprint, account.name, workload);
    } catch (const Flaw& flaw) {
      forget_activity(plan_);
      enter({"Error", flaw.what()});
      plan_.publish(status_);
    }
  }

 private:
  Blueprint resolve() {
    Blueprint blueprint{.workspace = view_.object(), .kind = view_.answer_of(kind_of(view_.object()))};
    if (blueprint.kind.empty()) throw Flaw(fmt::format("There is no WorkspaceKind {}", kind_of(view_.object()).name()));
    plan_.rests_on(blueprint.kind["uid"].str(), blueprint.kind["generation"].integer());
    status_ = status_.with("pendingRestart", false);
    blueprint.image = resolve(blueprint, "imageConfig");
    blueprint.size = resolve(blueprint, "podConfig");
    check_name(view_.key.name());
    return blueprint;
  }

  Option resolve(const Blueprint& blueprint, std::string_view name) {
    Option option = resolve_option(blueprint.workspace, blueprint.kind, name);
    status_ = status_.with("podTemplateOptions", status_["podTemplateOptions"].with(name, option.status()));
    if (!option.chain.empty()) status_ = status_.with("pendingRestart", true);
    return option;
  }

  // Returns whether the spec is being changed. If that is refused, the Workspace goes on as it is.
  bool follow_redirects(const Blueprint& blueprint) {
    if (!blueprint.paused() || blueprint.workspace.get("spec.deferUpdates").boolean(true)) return false;
    const Json options =
        Json::object({{"imageConfig", blueprint.image.desired}, {"podConfig", blueprint.size.desired}});
    plan_.edit(Json().with_path("spec.podTemplate.options", options));
    return plan_.is_writing_subject();
  }

  ChildState ensure_workload(const Blueprint& blueprint, const std::string& account) {
    Child stateful_set = render_stateful_set(blueprint, account);
    stateful_set.patient = restarts_wait(view_) && !blueprint.paused() && is_in_use();
    ChildState workload = plan_.ensure(stateful_set);
    require(workload.problem);

    // While the old pod runs on, traffic must still go to its ports.
    const bool keep_ports = workload.deferred && ports_of(workload.live) != ports_of(stateful_set.object);
    Child wanted_service = render_service(blueprint);
    wanted_service.patient = keep_ports;
    const ChildState service = plan_.ensure(wanted_service);
    require(service.problem);

    if (view_.setting("use-istio").boolean()) {
      Child routes = render_virtual_service(blueprint, service.name, mesh_of(view_));
      routes.patient = keep_ports;
      if (service.live) require(plan_.ensure(routes).problem);
    }

    std::string problem;
    for (const Child& binding : render_role_bindings(blueprint, account)) {
      if (ChildState state = plan_.ensure(binding); problem.empty()) problem = std::move(state.problem);
    }
    require(plan_.prune(child_kinds().role_binding));  // A role that was withdrawn goes, whatever else is wrong.
    require(problem);
    return workload;
  }

  // Whether a restart now could cost somebody their work.
  bool is_in_use() const {
    for (const Fact& pod : view_.observed(sources().pods)) {
      const bool started = pod->body.get("status.phase").str() == "Running" && !is_terminating(pod->body);
      if (started && container_failure(pod->body).empty()) return true;
    }
    return false;
  }

  void report(const Blueprint& blueprint, const std::string& account, const ChildState& workload) {
    const Fact pod_fact = pod_of(view_, workload.live);
    const Json pod = pod_fact ? pod_fact->body : Json();
    const State state = state_of(view_, workload, pod);
    const std::int64_t now_ms = unix_millis(view_.now);
    const std::int64_t paused_since = status_["pauseTime"].integer();
    status_ = status_.with("podTemplatePod", describe_pod(pod, account))
                  .with("pauseTime", blueprint.paused() ? (paused_since != 0 ? paused_since : now_ms) : 0);
    if (workload.deferred) status_ = status_.with("pendingRestart", true);
    enter(state);
    if (!workload.current && !workload.deferred)
      plan_.because("its StatefulSet is not what its spec and its WorkspaceKind ask for");

    // A StatefulSet waits for ever for a pod that is not ready, even when that pod's spec has since been corrected.
    if (pod && !blueprint.paused() && !is_ready(pod) && revision_of(pod, workload) == Revision::outdated) {
      plan_.because("its pod is of an old revision and not ready, so it is replaced");
      require(plan_.remove(sources().pods, pod_fact));
    }

    const bool probed = state.name == "Running" && blueprint.inherited("activityProbe");
    const bool run_is_published = status_["lastRunningTime"] == published_["lastRunningTime"];
    if (probed && run_is_published) {
      status_ = with_activity(view_, plan_, blueprint, pod, status_);
    } else {
      forget_activity(plan_);
    }
    if (plan_.publish(status_, hold_for(state, pod))) pause_if_idle(view_, plan_);
  }

  // The end of a run is never held back, or the next run could pass for the same one.
  Duration hold_for(const State& state, const Json& pod) const {
    const std::string_view before = published_["state"].str();
    if (published_["stateMessage"].str() == awaiting_revision && state.routine) {
      // A pod that will not go is worth hearing of sooner.
      return state.name == "Terminating" ? replacement_hold / 2 : replacement_hold;
    }
    const bool may_hold = before == "Running" ? is_ready(pod) : before != "Error" && before != "Paused";
    return state.passing && may_hold ? status_hold : 0s;
  }

  void enter(const State& state) {
    const bool is_new = published_["state"].str() != state.name;
    status_ = status_.with("state", state.name).with("stateMessage", state.message);
    if (state.name == "Running" && (is_new || status_["lastRunningTime"].integer() == 0)) {
      status_ = status_.with("lastRunningTime", unix_millis(view_.now)).with("activity", blank_status()["activity"]);
    }
    if (state.name == "Error" && is_new)
      plan_.announce({.warning = true, .reason = "Failed", .message = state.message});
    plan_.because(fmt::format("{}: {}", state.name, state.message));
  }

  const View& view_;
  Plan& plan_;
  Json published_;
  Json status_;
};

void decide(const View& view, Plan& plan) {
  const Json workspace = view.object();
  if (!workspace) return plan.because("it is gone");
  plan.use(kind_of(workspace), usage_of(workspace));
  if (is_terminating(workspace)) return plan.because("it is being deleted; the garbage collector takes its children");
  for (const Key& claim : claims_of(workspace)) use_claim(view, plan, claim);
  Turn(view, plan).run();
}

}  // namespace
}  // namespace workspace

const ActorKind& workspace_actor() {
  static const ActorKind actor{.name = "Workspace",
                               .subject = &workspace::sources().workspaces,
                               .wants = workspace::wants,
                               .decide = workspace::decide};
  return actor;
}

}  // namespace reckon
