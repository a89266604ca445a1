#include "actors/claim/mounts.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/claim/claim.hpp"
#include "actors/common/child_source.hpp"
#include "actors/common/plan.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr std::string_view setting_name = "rwo-pvc-scheduling";

// The label alone will not do: a training job may well share its `app` with the server that shows its logs.
Json deployment_of(const Json& pod) {
  const Json app = label(pod, "app");
  const Json owner = controller_of(pod);
  const std::string replica_set = fmt::format("{}-{}", app.str(), label(pod, "pod-template-hash").str());
  return owner["kind"] == "ReplicaSet" && owner["name"].str() == replica_set ? app : Json();
}

Json reduce_pod(const Json& pod) {
  std::set<std::string> claims;
  for (const Json& volume : pod.get("spec.volumes").items()) {
    if (const Json claim = volume.get("persistentVolumeClaim.claimName")) claims.insert(claim.string());
  }
  const Json node = pod.get("spec.nodeName");
  if (claims.empty() || node.empty() || pod.get("status.phase") != "Running") return {};
  return Json::object({{"metadata", identity_of(pod)},
                       {"node", node},
                       {"claims", Items(claims.begin(), claims.end())},
                       {"deployment", deployment_of(pod)}});
}

std::vector<std::string> topics_of_pod(const Json& pod) {
  std::vector<std::string> topics;
  for (const Json& claim : pod["claims"].items())
    topics.push_back(mounting_pods_topic(claim_key(object_namespace(pod), claim.str())));
  return topics;
}

}  // namespace

Setting rwo_scheduling_setting() {
  return {setting_name, "RWO_PVC_SCHEDULING", false,
          "Prefer, for a Tensorboard, the node of a running pod that mounts its ReadWriteOnce claim"};
}

bool follows_mounts(const Json& settings) { return settings[setting_name].boolean(); }

const Source& mounting_pod_source() {
  static const Source source{.id = "claims/pods",
                             .resource = {"v1", "Pod", "pods"},
                             .field_selector = "status.phase=Running",
                             .shape = parse_json(R"({"status": {"phase": true},
          "metadata": {"labels": {"app": true, "pod-template-hash": true},
                       "ownerReferences": {"kind": true, "name": true, "controller": true}},
          "spec": {"nodeName": true, "volumes": {"persistentVolumeClaim": {"claimName": true}}}})"),
                             .refine = reduce_pod,
                             .topics = topics_of_pod};
  return source;
}

std::string mounting_pods_topic(const Key& claim) { return "mounting:" + claim.text(); }

// The message is {node: {Deployment: true}}, with "" for all pods that have none, so that it seldom changes.
void tell_mounts(const View& view, Plan& plan) {
  Members nodes;
  for (const Fact& pod : view.observed(mounting_pod_source())) {
    Json& tenants = nodes[pod->body["node"].string()];
    tenants = tenants.with(pod->body["deployment"].str(), true);
  }
  if (!nodes.empty()) plan.tell(claim_mounts_topic(view.key), nodes);
}

std::string claim_mounts_topic(const Key& claim) { return "mounted:" + claim.text(); }

Mounts claim_mounts(const View& view, const Key& claim, std::string_view deployment) {
  Mounts mounts;
  for (const auto& [node, tenants] : view.told(claim_mounts_topic(claim)).members()) {
    if (tenants[deployment]) mounts.own_nodes.emplace_back(node);
    if (!tenants.with(deployment, {}).empty()) mounts.neighbours_nodes.emplace_back(node);
  }
  return mounts;
}

}  // namespace reckon
