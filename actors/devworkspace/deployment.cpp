// The phase that puts the pod together, and waits for it.
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "actors/common/restart_policy.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/lifecycle.hpp"
#include "actors/devfile/overrides.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace/account.hpp"
#include "actors/devworkspace/health.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/imports.hpp"
#include "actors/devworkspace/phase.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/status.hpp"
#include "actors/devworkspace/trouble.hpp"
#include "actors/devworkspace/wording.hpp"
#include "actors/operator_config/namespace_overrides.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr int grace_period_seconds = 10;

Json merged(std::initializer_list<Json> maps) {
  Json all = Json::object();
  for (const Json& map : maps) all = map ? apply_merge_patch(all, map) : all;
  return all.unless_empty();
}

// Returns a problem, if a name is taken.
std::string add_from_routing(Start& start) {
  const Json additions = start.routing["podAdditions"];
  PodParts& pod = start.pod;
  for (const auto& [field, parts] : {std::pair{"containers", &pod.containers},
                                     {"initContainers", &pod.init_containers},
                                     {"volumes", &pod.volumes},
                                     {"volumeMounts", &pod.volume_mounts}}) {
    for (const Json& part : additions[field].items()) {
      if (Json(*parts).find("name", part["name"].str()))
        return fmt::format("The routing adds {} to the pod's {}, which has that name", cite(part["name"].str()), field);
      const bool needs_context = parts == &pod.containers && !part["securityContext"];
      parts->push_back(needs_context
                           ? part.with("securityContext", start.setting("containerSecurityContext").unless_empty())
                           : part);
    }
  }
  return {};
}

void add_common_mounts(Start& start) {
  PodParts& pod = start.pod;
  // The kubelet makes the parent of a subPath as root. Mounting it first makes it writable, for the cleanup Job.
  const Json* first = pod.init_containers.empty() ? &pod.containers.front() : &pod.init_containers.front();
  for (Items* containers : {&pod.containers, &pod.init_containers}) {
    for (Json& container : *containers) {
      Items mounts = container["volumeMounts"].to_items();
      mounts.insert(mounts.end(), pod.volume_mounts.begin(), pod.volume_mounts.end());
      if (&container == first && !start.shared_claim.empty()) {
        mounts.insert(mounts.begin(), Json::object({{"name", start.shared_claim},
                                                    {"mountPath", "/tmp/workspace-storage"},
                                                    {"subPath", start.id}}));
      }
      container = container.with("volumeMounts", mounts);
    }
  }
}

Json pod_spec(const Start& start, const Placement& placement) {
  const Json runtime_class = start.devfile["attributes"][runtime_class_attribute].unless_empty();
  return Json::object({{"containers", start.pod.containers},
                       {"initContainers", Json(start.pod.init_containers).unless_empty()},
                       {"volumes", start.pod.volumes},
                       {"imagePullSecrets", pull_secrets(start)},
                       {"restartPolicy", "Always"},
                       {"terminationGracePeriodSeconds", grace_period_seconds},
                       {"serviceAccountName", account_name(start.id, start.config)},
                       {"securityContext", start.setting("podSecurityContext")},
                       {"schedulerName", start.setting("schedulerName").unless_empty()},
                       {"runtimeClassName", runtime_class.or_else(start.setting("runtimeClassName"))},
                       {"hostUsers", start.setting("hostUsers")},
                       {"nodeSelector", placement.node_selector},
                       {"tolerations", placement.tolerations}});
}

Json strategy_of(const Start& start) {
  if (start.setting("deploymentStrategy").str() != "RollingUpdate") return Json::object({{"type", "Recreate"}});
  return parse_json(R"({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}})");
}

Child render_deployment(const Start& start, const Placement& placement, Duration timeout) {
  const Json additions = start.routing["podAdditions"];
  const Json labels = workload_labels(start.workspace, start.id);
  const Json restriction = access_restriction(start.workspace);
  Json annotations;
  for (const Json& component : start.devfile["components"].items())
    annotations = merged({annotations, component.get("container.annotation.deployment")});
  const Json pod_metadata =
      Json::object({{"name", start.id},
                    {"namespace", start.view.key.ns()},
                    {"labels", merged({additions["labels"], labels})},
                    {"annotations", merged({additions["annotations"], start.setting("podAnnotations"), restriction})}});
  const std::int64_t deadline = std::clamp<std::int64_t>(timeout / 1s, 1, std::numeric_limits<std::int32_t>::max());
  const Json spec =
      Json::object({{"replicas", 1},
                    {"selector", Json::object({{"matchLabels", Json::object({{workspace_id_label, start.id}})}})},
                    {"strategy", strategy_of(start)},
                    {"progressDeadlineSeconds", deadline},
                    {"template", Json::object({{"metadata", pod_metadata}, {"spec", pod_spec(start, placement)}})}});
  const Json metadata = Json::object({{"labels", labels}, {"annotations", merged({annotations, restriction})}});
  return {.kind = &workspace_children().deployment,
          .name = start.id,
          .object = Json::object({{"metadata", metadata}, {"spec", spec}})};
}

bool has_ready_pod(const Json& deployment) {
  return deployment.get("status.readyReplicas").integer() > 0 && deployment.get("status.updatedReplicas").integer() > 0;
}

// The shared claim may go with its last user just as the next one starts, and a new one then follows.
bool is_about_passing_claim(std::string_view trouble, std::string_view shared_claim) {
  const auto says = [&](std::string_view state) {
    return trouble.find(fmt::format("persistentvolumeclaim \"{}\" {}", shared_claim, state)) != std::string_view::npos;
  };
  return says("not found") || says("is being deleted");
}

Progress await_pod(const Start& start, const Json& deployment) {
  // Until its controller has caught up, the status and the pods are those of an earlier spec. But a mere annotation
  // also makes a new generation, which must not interrupt a run.
  const bool caught_up = deployment.get("status.observedGeneration").integer() >= object_generation(deployment);
  if (has_ready_pod(deployment) && (caught_up || published_phase(start.workspace) == "Running"))
    return Progress::ready("Its pod is ready");
  doubt_health(start.plan);
  if (!caught_up) return Progress::waiting("Waiting for its pod");

  const std::vector<Json> pods = pods_of_deployment(start.view, start.id);
  std::string trouble = pod_trouble(start.view, pods, start.setting("ignoredUnrecoverableEvents"));
  if (!trouble.empty() && !is_about_passing_claim(trouble, start.shared_claim))
    return Progress::failed(std::move(trouble));
  std::string tolerated = pod_trouble(start.view, pods, {});
  if (tolerated.empty()) tolerated = webhook_outage(deployment);
  const std::string detail = tolerated.empty() ? "" : ". " + tolerated;
  const std::string fatal = deployment_trouble(deployment);
  return fatal.empty() ? Progress::waiting("Waiting for its pod" + detail) : Progress::failed(fatal + detail);
}

}  // namespace

Progress deployment_phase(Start& start) {
  if (std::string problem = add_from_routing(start); !problem.empty()) return Progress::failed(std::move(problem));
  if (start.pod.containers.empty()) {
    const std::string problem = start.plan.prune(workspace_children().deployment);
    return problem.empty() ? Progress::ready("It has no container, so it needs no pod") : Progress::waiting(problem);
  }
  const Placement placement = namespace_placement(start.view);
  if (!placement.problem.empty()) return Progress::failed(placement.problem).from_outside();
  add_common_mounts(start);

  Child deployment = render_deployment(start, placement, progress_timeout(start.config).value_or(0s));
  if (std::string problem = override_pod(deployment.object, start.devfile, start.config); !problem.empty())
    return Progress::failed(std::move(problem));
  const Fact live = start.view.observed(workspace_sources().deployments, start.view.key.ns(), start.id);
  if (live) keep_upstream_wording(start, live->body, deployment);
  deployment.patient =
      restarts_wait(start.view) && live && live->body.get("spec.replicas") == 1 && has_ready_pod(live->body);
  deployment.basis = Json::array({start.workspace.get("spec.template"), start.routing["podAdditions"]});
  if (is_debug_start(start.workspace)) deployment.basis = Json::array({deployment.basis, "debug"});
  const bool is_inherited = spare_inherited_pod(start, live ? live->body : Json(), deployment);
  keep_imports(start, deployment, is_inherited);
  const ChildState state = start.plan.ensure(deployment);
  if (state.deferred) start.warnings.emplace_back("A change to its pod waits for the workspace's next start");
  const Progress progress = progress_of(deployment, state);
  return progress.is_ready() ? await_pod(start, state.live) : progress;
}

}  // namespace reckon::devworkspace
