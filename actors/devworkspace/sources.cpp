#include "actors/devworkspace/sources.hpp"

#include <fmt/core.h>

#include "actors/common/child_source.hpp"
#include "actors/common/pod_health.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/trouble.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

std::vector<std::string> family_of(const Json& object) {
  return {family_topic(object_namespace(object), label(object, workspace_id_label).str())};
}

constexpr Family family{workspace_id_label, family_of};

std::vector<std::string> topics_of_pod(const Json& pod) {
  std::vector<std::string> topics = family_of(pod);
  if (pod.get("status.phase").str() != "Running") return topics;
  for (const Json& claim : pod.get("spec.claims").items())
    topics.push_back(mounts_topic({"PersistentVolumeClaim", object_namespace(pod), claim.str()}));
  return topics;
}

// Keeps a pod's claims by name, its node once it has mounted them, and only those of its containers that will not come
// right by themselves.
Json reduce_pod(const Json& pod) {
  Items claims;
  for (const Json& volume : pod.get("spec.volumes").items()) {
    const Json claim = volume.get("persistentVolumeClaim.claimName");
    if (claim && !Json(claims).contains(claim)) claims.push_back(claim);
  }
  const Json node = pod.get("status.phase") == "Running" ? pod.get("spec.nodeName") : Json();
  Items restarted;  // For `reckon why`.
  for (const Json& container : pod.get("status.containerStatuses").items()) {
    if (container["restartCount"].integer() > 0) restarted.push_back(container.with("state", {}));
  }
  return pod.with("spec", Json::object({{"nodeName", node}, {"claims", claims}}))
      .with("status", Json::object({{"phase", pod.get("status.phase")},
                                    {"stuck", stuck_containers(pod)},
                                    {"containerStatuses", Json(restarted).unless_empty()}}));
}

Json reduce_deployment(const Json& deployment) {
  return deployment.with_path("status.conditions", fatal_conditions(deployment));
}

Source pod_source() {
  const Json container = parse_json(R"({"name": true, "restartCount": true,
      "state": {"waiting": true, "terminated": {"reason": true, "message": true}},
      "lastState": {"terminated": {"reason": true, "exitCode": true}}})");
  return {.id = "devworkspaces/pods",
          .resource = {"v1", "Pod", "pods"},
          .label = workspace_id_label,
          .shape = parse_json(R"({"metadata": {"labels": {"job-name": true}}, "status": {"phase": true},
                       "spec": {"nodeName": true, "volumes": {"persistentVolumeClaim": {"claimName": true}}}})")
                       .with_path("status.containerStatuses", container)
                       .with_path("status.initContainerStatuses", container),
          .refine = reduce_pod,
          .revision = 2,
          .topics = topics_of_pod};
}

Source fatal_warning_source() {
  Source source = warning_source("devworkspaces/warnings", reduce_warning);
  source.shape = source.shape.with("count", true).with_path("series.count", true);
  source.revision = 2;
  return source;
}

// A shared account's owners are written back, so they are kept whole.
Source account_source() {
  Source source = child_source("devworkspaces/serviceaccounts", {"v1", "ServiceAccount", "serviceaccounts"}, family,
                               R"({"automountServiceAccountToken": true, "imagePullSecrets": true})");
  source.shape = source.shape.with_path("metadata.ownerReferences", true).with_path("metadata.creationTimestamp", true);
  return source;
}

WorkspaceSources make_sources() {
  return {
      .workspaces = {.id = "devworkspaces",
                     .resource = {"workspace.devfile.io/v1alpha2", "DevWorkspace", "devworkspaces"},
                     .shape = parse_json(R"({"spec": true, "status": true, "metadata": {"labels": true,
                                  "annotations": true, "finalizers": true, "creationTimestamp": true}})"),
                     .topics =
                         [](const Json& workspace) {
                           return std::vector{id_topic(object_namespace(workspace), wanted_id(workspace))};
                         }},
      .pods = pod_source(),
      .warnings = fatal_warning_source(),
      .config_maps =
          child_source("devworkspaces/configmaps", {"v1", "ConfigMap", "configmaps"}, family, R"({"data": true})"),
      .service_accounts = account_source(),
      .deployments = child_source("devworkspaces/deployments", deployment_resource, family, R"({
          "spec": {"replicas": true, "selector": true, "strategy": true, "progressDeadlineSeconds": true,
                   "template": true},
          "status": {"observedGeneration": true, "replicas": true, "updatedReplicas": true, "readyReplicas": true,
                     "conditions": {"reason": true, "message": true}}})",
                                  reduce_deployment),
      .jobs = child_source("devworkspaces/jobs", {"batch/v1", "Job", "jobs"}, family,
                           R"({
          "spec": {"ttlSecondsAfterFinished": true},
          "status": {"conditions": {"type": true, "status": true, "message": true, "lastTransitionTime": true}}})"),
  };
}

}  // namespace

const WorkspaceSources& workspace_sources() {
  static const WorkspaceSources all = make_sources();
  return all;
}

const WorkspaceChildren& workspace_children() {
  static const WorkspaceChildren all{
      .config_map = {.source = &workspace_sources().config_maps, .owned = {"data"}},
      .service_account = {.source = &workspace_sources().service_accounts, .owned = {"automountServiceAccountToken"}},
      .deployment = {.source = &workspace_sources().deployments,
                     .owned = {"spec.replicas", "spec.strategy", "spec.progressDeadlineSeconds", "spec.template.spec"},
                     .shared = {"spec.template.metadata.labels", "spec.template.metadata.annotations"},
                     .immutable = {"spec.selector"}},
      .job = {.source = &workspace_sources().jobs},
  };
  return all;
}

std::string family_topic(std::string_view ns, std::string_view id) { return fmt::format("devworkspace:{}/{}", ns, id); }

std::string id_topic(std::string_view ns, std::string_view id) { return fmt::format("devworkspace-id:{}/{}", ns, id); }

std::string mounts_topic(const Key& claim) { return "mounts:" + claim.text(); }

}  // namespace reckon::devworkspace
