#include "actors/devworkspace/lifecycle.hpp"

#include <fmt/core.h>

#include <array>

#include "actors/common/validation.hpp"
#include "actors/devfile/lifecycle.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace/account.hpp"
#include "actors/devworkspace/automount.hpp"
#include "actors/devworkspace/cleanup.hpp"
#include "actors/devworkspace/cleanup_on_stop.hpp"
#include "actors/devworkspace/debug_start.hpp"
#include "actors/devworkspace/health.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/phase.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/status.hpp"
#include "actors/devworkspace_access/access.hpp"
#include "actors/devworkspace_admission/clearance.hpp"
#include "actors/devworkspace_objects/objects.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "actors/operator_config/namespace_overrides.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view stopped_by = "controller.devfile.io/stopped-by";
constexpr std::string_view account_finalizer = "serviceaccount.controller.devfile.io";  // Of earlier releases.

// How long a passing status is held back. Most starts and deletions are over by then, and most repairs much sooner.
constexpr Duration passing_hold = 3s;
constexpr Duration repair_hold = 1s;

struct Phase {
  std::string_view condition;  // Empty if it has none of its own.
  Progress (*run)(Start& start);
  bool is_optional = false;  // With nothing to say, it sets no condition.
};
constexpr std::array<Phase, 14> phases{{{"", restriction_phase},
                                        {"DevWorkspaceResolved", resolve_phase},
                                        {"", clearance_phase},
                                        {"", ssh_agent_phase},
                                        {"", components_phase},
                                        {"", automount_phase},
                                        {"StorageReady", storage_phase},
                                        {"RoutingReady", routing_phase},
                                        {"", metadata_phase},
                                        {"ServiceAccountReady", service_account_phase},
                                        {"PullSecretsReady", pull_secrets_phase, true},
                                        {"KubernetesComponentsProvisioned", objects_phase, true},
                                        {"DeploymentReady", deployment_phase},
                                        {"Ready", health_phase}}};

std::string running_message(const Start& start) { return start.main_url.or_else("The workspace is running").string(); }

Progress run_phases(Start& start, StatusDraft& status) {
  for (const Phase& phase : phases) {
    Progress progress = phase.run(start);
    const bool is_unresolved = phase.run == resolve_phase && !progress.is_ready();
    const bool is_silent = phase.condition.empty() || (phase.is_optional && progress.message.empty());
    if (!is_silent && !is_unresolved) status.set(phase.condition, progress.is_ready(), progress.message);
    if (progress.is_ready()) continue;
    if (progress.has_failed() && (phase.run == components_phase || phase.run == automount_phase))
      add_storage_finalizer(start);
    // The account needs nothing of the ConfigMap, so the two are made at once.
    if (phase.run == metadata_phase && !progress.has_failed()) service_account_phase(start);
    return progress;
  }
  return Progress::ready(running_message(start));
}

Progress within_timeout(const Start& start, const StatusDraft& status, Duration timeout, Progress waiting) {
  // Transitions are timed to the second before.
  const Instant deadline = status.last_transition() + timeout + 1s;
  if (deadline <= start.view.now) {
    return Progress::failed(fmt::format("The start has made no progress for {}. {}",
                                        start.setting("progressTimeout").str(), waiting.message));
  }
  start.plan.wake_by(deadline);
  return waiting;
}

Json annotating(std::string_view key, const Json& value) {
  return Json().with_path("metadata.annotations", Members{{std::string(key), value}});
}

void drop_annotation(const View& view, Plan& plan, std::string_view key) {
  if (annotation(view.object(), key)) plan.edit(annotating(key, {}));
}

bool publish(Plan& plan, const Json& status, Duration hold = 0s) {
  plan.because(fmt::format("{}: {}", status["phase"].str(), status["message"].str()));
  return plan.publish(status, hold);
}

// People are watching a start that follows a stop or a failure, and must not take the old status for its result.
Duration hold_for_starting(std::string_view published) {
  if (published == "Running") return repair_hold;
  return published.empty() || published == "Starting" ? passing_hold : 0s;
}

Fact own_child(const View& view, const Source& source, const std::string& name) {
  const Fact child = view.observed(source, view.key.ns(), name);
  return child && is_controlled_by(child->body, view.object()) ? child : nullptr;
}

bool has_running_pod(const View& view, const std::string& id) {
  const Fact deployment = own_child(view, workspace_sources().deployments, id);
  return published_phase(view.object()) == "Running" && deployment &&
         deployment->body.get("status.readyReplicas").integer() > 0;
}

// The status stays as it was, but for the warnings.
void run_on(const Start& start, const std::string& cause) {
  StatusDraft status(start.workspace["status"], start.id, start.view.now);
  const Json conditions = start.workspace.get("status.conditions");
  for (const Json& condition : conditions.items()) {
    if (condition["status"] == "True" && condition["type"] != "DevWorkspaceWarning")
      status.set(condition["type"].str(), true, condition["message"].str(), condition["reason"].str());
  }
  for (const std::string& warning : start.warnings) status.warn(warning);
  status.warn(fmt::format("Its pod is left as it is, and its next start will fail. {}", cause));
  publish(start.plan, status.finish("Running", running_message(start)));
}

Progress stop_children(const View& view, Plan& plan, const std::string& id) {
  std::string problem;
  if (const Fact routing = own_child(view, routing_source(), routing_name(id)))
    problem = plan.amend(routing_source(), routing, annotating(routing_started_annotation, "false"));
  const Source& deployments = workspace_sources().deployments;
  if (const Fact deployment = own_child(view, deployments, id)) {
    const std::string refusal = plan.amend(deployments, deployment, Json().with_path("spec.replicas", 0));
    if (deployment->body.get("spec.replicas") != 0 || deployment->body.get("status.replicas").integer() > 0)
      return Progress::waiting(refusal.empty() ? "Waiting for its pod to end" : refusal);
  } else if (std::string refusal = plan.prune(workspace_children().deployment); !refusal.empty()) {
    problem = std::move(refusal);  // Of one that has lost its label, and would run on unseen.
  }
  return problem.empty() ? Progress::ready("The workspace is stopped") : Progress::waiting(problem);
}

// Takes the finalizers whose work is done out of the list.
Progress release(const View& view, Plan& plan, const std::string& id, const Json& config, Items& finalizers) {
  const Json workspace = view.object();
  const Fact ns = view.observed(namespace_source(), "", view.key.ns());
  const bool all_goes = ns && is_terminating(ns->body);  // And nothing can be created there.
  if (!all_goes && has_finalizer(workspace, storage_finalizer)) {
    if (Progress files = remove_files(view, plan, id, config); !files.is_ready()) return files;
  }
  std::erase(finalizers, Json(storage_finalizer));
  if (!all_goes && has_finalizer(workspace, rbac_finalizer)) {
    const Access access = access_of(view, account_name(id, config));
    if (!access.released && !access.problem.empty()) return Progress::failed(access.problem);
    if (!access.released) return Progress::waiting("Waiting for its ServiceAccount to be unbound");
  }
  std::erase(finalizers, Json(rbac_finalizer));
  const Json scc = workspace.get("spec.template.attributes")[scc_attribute];
  if (scc && has_finalizer(workspace, account_finalizer)) {
    return Progress::failed(
        fmt::format("Take its ServiceAccount out of the users of the SCC {}, then remove the finalizer {}",
                    cite(scc.str()), account_finalizer));
  }
  std::erase(finalizers, Json(account_finalizer));
  return Progress::ready();
}

}  // namespace

void run(const View& view, Plan& plan, const std::string& id, const EffectiveConfig& config) {
  const Json workspace = view.object();
  const std::string_view published = published_phase(workspace);
  declare_automounts(view, plan, id);
  if (published == "Failing") {
    if (is_kept_for_debugging(view, plan, config.config)) return;
    plan.edit(Json().with_path("spec.started", false));
    return plan.because("it has failed, so it is stopped");
  }
  StatusDraft status(workspace["status"], id, view.now);
  if (published != "Starting" && published != "Running") status.forget_conditions();
  status.set("Started", true, is_debug_start(workspace) ? "It was asked to run in debug mode" : "It was asked to run");

  Start start{view, plan, workspace, id, config.config};
  start.main_url = workspace.get("status.mainUrl");
  if (!config.warning.empty()) start.warnings.push_back(config.warning);
  const std::optional<Duration> timeout = progress_timeout(config.config);
  Progress progress = timeout ? run_phases(start, status)
                              : Progress::failed(fmt::format("The config's progressTimeout {} is no positive duration",
                                                             cite(start.setting("progressTimeout").str())))
                                    .from_outside();
  if (progress.is_from_outside && has_running_pod(view, id))
    return progress.has_failed() ? run_on(start, progress.message) : plan.because(progress.message);
  status.set_main_url(start.main_url);
  for (const std::string& warning : start.warnings) status.warn(warning);
  if (timeout && progress.state == Progress::State::waiting)
    progress = within_timeout(start, status, *timeout, progress);
  drop_annotation(view, plan, stopped_by);

  if (progress.has_failed()) {
    status.set("FailedStart", true, progress.message, progress.reason);
    publish(plan, status.finish("Failing", progress.message));
  } else if (!progress.is_ready()) {
    publish(plan, status.finish("Starting", progress.message), hold_for_starting(published));
  } else if (publish(plan, status.finish("Running", progress.message)) &&
             !annotation(workspace, started_at_annotation)) {
    plan.edit(annotating(started_at_annotation, std::to_string(unix_millis(view.now))));
  }
}

void stop(const View& view, Plan& plan, const std::string& id, const Json& config) {
  const Json workspace = view.object();
  const Progress progress = cleans_up_on_stop(config) ? remove_children(view, plan) : stop_children(view, plan, id);
  const bool stopped = progress.is_ready();
  doubt_health(plan);
  drop_annotation(view, plan, started_at_annotation);

  StatusDraft status(workspace["status"], id, view.now);
  const std::string_view published = published_phase(workspace);
  if (published != "Failing" && published != "Failed") {
    if (stopped) status.set("Started", false, progress.message);
    publish(plan, status.finish(stopped ? "Stopped" : "Stopping", progress.message));
    return;
  }
  const Json failure = workspace.get("status.conditions").find("type", "FailedStart");
  if (failure) status.set("FailedStart", true, failure["message"].str(), failure["reason"].str());
  if (stopped) status.set("Started", false, "It was stopped because it failed");
  const Json message = failure["message"].or_else(workspace.get("status.message"));
  publish(plan, status.finish(stopped ? "Failed" : published, message.str()), stopped ? 0s : passing_hold);
}

void finalize(const View& view, Plan& plan, const std::string& id, const Json& config) {
  const Json workspace = view.object();
  Items finalizers = workspace.get("metadata.finalizers").to_items();
  const std::size_t before = finalizers.size();
  Progress progress = release(view, plan, id, config, finalizers);
  // What is done waits for what is under way, to go in the same write.
  if (finalizers.size() != before && progress.state != Progress::State::waiting) {
    plan.edit(Json().with_path("metadata.finalizers", finalizers));
    if (plan.is_writing_subject()) return plan.because("it has been cleaned up after, so its finalizers go");
    if (const std::string problem = plan.edit_problem(); !problem.empty()) progress = Progress::failed(problem);
  }
  if (finalizers.empty() && progress.is_ready()) return plan.because("it is about to go");

  StatusDraft status(workspace["status"], id, view.now);
  status.set("Started", true, "It is being deleted");
  if (progress.has_failed()) {
    status.set("Error", true, progress.message);
    publish(plan, status.finish("Error", progress.message));
  } else {
    const std::string message = progress.is_ready() ? "Waiting for others' finalizers" : progress.message;
    publish(plan, status.finish("Terminating", message), passing_hold);
  }
}

}  // namespace reckon::devworkspace
