// A WorkspaceKind and a Workspace to vary, and the part that the StatefulSet's controller and the kubelet play.
#pragma once

#include <string>

#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "tests/support/fake_cluster.hpp"

namespace reckon::samples {

inline Json kind(const Json& changes = Json::object()) {
  return apply_merge_patch(parse_json(R"({"spec": {"podTemplate": {
      "volumeMounts": {"home": "/home/me"},
      "ports": [{"id": "lab", "protocol": "HTTP"}],
      "options": {
        "imageConfig": {"values": [
          {"id": "old", "redirect": {"to": "newer"}, "spec": {"image": "lab:1", "ports": [{"id": "lab", "port": 8888}]}},
          {"id": "newer", "redirect": {"to": "new"}, "spec": {"image": "lab:2", "ports": [{"id": "lab", "port": 8888}]}},
          {"id": "new", "spec": {"image": "lab:3", "ports": [{"id": "lab", "port": 8888}]}}]},
        "podConfig": {"values": [
          {"id": "small", "spawner": {"labels": [{"key": "gpu", "value": "no"}]},
           "spec": {"resources": {"requests": {"cpu": "0.5"}}}}]}}}}})"),
                           changes);
}

// Of the kind "lab".
inline Json workspace(const Json& changes = Json::object()) {
  return apply_merge_patch(parse_json(R"({"spec": {"kind": "lab", "podTemplate": {
      "options": {"imageConfig": "new", "podConfig": "small"}}}})"),
                           changes);
}

inline Json ready_pod_status() {
  return parse_json(
      R"({"phase": "Running", "podIP": "192.0.2.7", "conditions": [{"type": "Ready", "status": "True"}]})");
}

// Notes the StatefulSet's latest template as its revision, and leaves its pod as it is.
inline Json observe(FakeCluster& cluster, const Key& stateful_set) {
  const Json live = cluster.get(stateful_set);
  const Json status = Json::object({{"observedGeneration", object_generation(live)},
                                    {"updateRevision", std::to_string(live.get("spec.template").hash())}});
  return cluster.patch(stateful_set, Json::object({{"status", status}}));
}

// Gives the StatefulSet a pod of its latest revision.
inline Key start_pod(FakeCluster& cluster, const Key& stateful_set, const Json& status = ready_pod_status()) {
  const Json live = observe(cluster, stateful_set);
  const Json labels =
      live.get("spec.template.metadata.labels").with("controller-revision-hash", live.get("status.updateRevision"));
  const Json owner = Json::object({{"uid", object_uid(live)}, {"controller", true}});
  Key pod("Pod", stateful_set.ns(), std::string(stateful_set.name()) + "-0");
  cluster.remove(pod);
  cluster.put(pod,
              Json::object({{"metadata", Json::object({{"labels", labels}, {"ownerReferences", Json::array({owner})}})},
                            {"spec", live.get("spec.template.spec").with("nodeName", "node")},
                            {"status", status}}));
  return pod;
}

}  // namespace reckon::samples
