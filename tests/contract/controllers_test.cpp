#include "tests/contract/cluster.hpp"

namespace reckon::contract {
namespace {

Json reference_to(const Json& owner, bool blocks = true) {
  return Json::object({{"apiVersion", owner["apiVersion"]},
                       {"kind", owner["kind"]},
                       {"name", object_name(owner)},
                       {"uid", object_uid(owner)},
                       {"blockOwnerDeletion", blocks}});
}

Json owned_by(std::initializer_list<Json> references) {
  return Json().with_path("metadata.ownerReferences", Json::array(references));
}

Json held(const Json& object) { return merged(object, "metadata: {finalizers: [example.test/hold]}"_yaml); }
Json unheld() { return "metadata: {finalizers: null}"_yaml; }

Json pod_on_claim() {
  return merged(sample("Pod"), "spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}"_yaml);
}

std::string_view image_of(const Json& pod) { return pod.get("spec.containers").at(0)["image"].str(); }

// Waits until the workload's only pod is ready on that image, and returns the pod.
Json await_only_pod(Cluster& cluster, std::string_view image) {
  Items pods;
  cluster.side->eventually("the only pod is ready on " + std::string(image), [&] {
    pods = cluster.list("Pod");
    return pods.size() == 1 && image_of(pods[0]) == image && condition_of(pods[0], "Ready")["status"] == "True";
  });
  return pods[0];
}

Json await_condition(Cluster& cluster, const std::string& object, std::string_view type, const Json& reason) {
  cluster.side->eventually(object + " has the reason " + reason.dump(),
                           [&] { return condition_of(cluster.get(object), type)["reason"] == reason; });
  return condition_of(cluster.get(object), type);
}

}  // namespace

TEST_CASE("in the background an owner goes at once, and then whatever has no other owner", "[contract]") {
  Cluster cluster;
  const Json owner = cluster.create("Workspace/owner", sample("Workspace"));
  const Json other = cluster.create("ConfigMap/other");
  const Json child = cluster.create("ConfigMap/child", owned_by({reference_to(owner)}));
  cluster.create("Secret/grandchild", owned_by({reference_to(child)}));
  cluster.create("ConfigMap/shared", owned_by({reference_to(owner), reference_to(other)}));
  cluster.remove("Workspace/owner");
  CHECK(!cluster.get("Workspace/owner"));
  cluster.await_gone("Secret/grandchild");
  cluster.await("ConfigMap/shared", "metadata.ownerReferences", Json::array({reference_to(other)}));
  CHECK(names_of(cluster.list("ConfigMap")) == "other shared");

  cluster.create("Workspace/owner", sample("Workspace"));
  cluster.create("ConfigMap/late", owned_by({reference_to(owner)}));  // The name is in use again, but not the uid.
  cluster.await_gone("ConfigMap/late");
}

TEST_CASE("in the foreground an owner waits for the dependents that block it, and for theirs", "[contract]") {
  Cluster cluster;
  const Json owner = cluster.create("ConfigMap/owner");
  const Json child = cluster.create("ConfigMap/child", owned_by({reference_to(owner)}));
  cluster.create("ConfigMap/grandchild", held(owned_by({reference_to(child)})));
  cluster.create("ConfigMap/loose", held(owned_by({reference_to(owner, false)})));
  cluster.remove("ConfigMap/owner", "Foreground");
  for (const std::string name : {"grandchild", "loose"})
    cluster.await("ConfigMap/" + name, "metadata.deletionGracePeriodSeconds", 0);
  for (const std::string name : {"owner", "child"}) {
    CHECK(cluster.get("ConfigMap/" + name).get("metadata.finalizers") == "[foregroundDeletion]"_yaml);
  }
  cluster.patch("ConfigMap/grandchild", unheld());
  CHECK(names_of(cluster.await_count("ConfigMap", 1)) == "loose");
  cluster.patch("ConfigMap/loose", unheld());
}

TEST_CASE("orphans lose their owner and stay", "[contract]") {
  Cluster cluster;
  cluster.create("ConfigMap/child", owned_by({reference_to(cluster.create("ConfigMap/owner"))}));
  CHECK(cluster.try_remove("ConfigMap/owner", "propagationPolicy: Orphan"_yaml).body.get("metadata.finalizers") ==
        "[orphan]"_yaml);
  cluster.await_gone("ConfigMap/owner");
  CHECK(!cluster.get("ConfigMap/child").get("metadata.ownerReferences"));
  cluster.require_staying("ConfigMap/child");
}

TEST_CASE("a pod waits for its claim, protects it once it has a node, and goes gracefully", "[contract]") {
  Cluster cluster;
  cluster.create("Pod/first", pod_on_claim());
  CHECK(await_condition(cluster, "Pod/first", "PodScheduled", "Unschedulable")["status"] == "False");
  const Json claim = cluster.create("PersistentVolumeClaim/data", sample("PersistentVolumeClaim"));
  CHECK(claim.get("metadata.finalizers") == "[kubernetes.io/pvc-protection]"_yaml);
  CHECK(claim.get("status.phase") == "Pending");
  cluster.await("PersistentVolumeClaim/data", "status.phase", "Bound");
  CHECK(cluster.await("Pod/first", "status.phase", "Running").get("spec.nodeName"));

  cluster.remove("PersistentVolumeClaim/data");
  cluster.create("Pod/second", pod_on_claim());
  CHECK_THAT(await_condition(cluster, "Pod/second", "PodScheduled", "Unschedulable")["message"].string(),
             Contains("being deleted"));
  cluster.require_staying("PersistentVolumeClaim/data");

  CHECK(cluster.try_remove("Pod/first").body.get("metadata.deletionGracePeriodSeconds") == 30);
  cluster.await_gone("Pod/first");
  cluster.await_gone("PersistentVolumeClaim/data");
  const Json unscheduled = cluster.try_remove("Pod/second").body;
  CHECK(is_terminating(unscheduled));
  CHECK(unscheduled.get("metadata.deletionGracePeriodSeconds") == 0);
  CHECK(!cluster.get("Pod/second"));
}

TEST_CASE("a StatefulSet keeps its pod, rolls it when the template changes, and scales to none", "[contract]") {
  Cluster cluster;
  const Json set = cluster.create("StatefulSet/web", sample("StatefulSet"));
  const auto await_rest = [&](std::string_view image, std::int64_t generation) {
    Json pod = await_only_pod(cluster, image);
    const Json revision = label(pod, "controller-revision-hash");
    const Json counts =
        "{replicas: 1, readyReplicas: 1, availableReplicas: 1, currentReplicas: 1, updatedReplicas: 1, collisionCount: 0}"_yaml;
    cluster.await("StatefulSet/web", "status",
                  counts.with("observedGeneration", generation)
                      .with("currentRevision", revision)
                      .with("updateRevision", revision));
    return pod;
  };
  const Json first = await_rest("example.test/app:1", 1);
  CHECK(object_name(first) == "web-0");
  CHECK(is_controlled_by(first, set));
  CHECK(label(first, "statefulset.kubernetes.io/pod-name") == "web-0");

  cluster.patch("StatefulSet/web", running_image("example.test/app:2"));
  const Json second = await_rest("example.test/app:2", 2);
  CHECK(label(second, "controller-revision-hash") != label(first, "controller-revision-hash"));
  cluster.remove("Pod/web-0");
  cluster.side->eventually("there is a new pod", [&] {
    return object_uid(await_only_pod(cluster, "example.test/app:2")) != object_uid(second);
  });

  cluster.patch("StatefulSet/web", "spec: {replicas: 0}"_yaml);
  cluster.await_gone("Pod/web-0");
  CHECK(!cluster.await("StatefulSet/web", "status.replicas", 0).get("status.readyReplicas"));
}

TEST_CASE("a pod that is not ready holds up its own update, unless pods are managed in parallel", "[contract]") {
  Cluster cluster;
  const Json broken = merged(sample("StatefulSet"), running_image("example.test/broken:1"));
  cluster.create("StatefulSet/ordered", broken);
  cluster.create("StatefulSet/parallel", broken.with_path("spec.podManagementPolicy", "Parallel"));
  for (const std::string name : {"ordered", "parallel"}) {
    cluster.side->eventually("the pull has failed", [&] {
      const Json container = cluster.get("Pod/" + name + "-0").get("status.containerStatuses").at(0);
      return container.get("state.waiting.reason") == "ImagePullBackOff";
    });
    cluster.patch("StatefulSet/" + name, running_image("example.test/app:2"));
  }
  cluster.await("StatefulSet/parallel", "status.readyReplicas", 1);
  CHECK(!cluster.await("StatefulSet/ordered", "status.observedGeneration", 2).get("status.updatedReplicas"));
  cluster.require_staying("Pod/ordered-0");
}

TEST_CASE("a workload that is made again adopts the pod that was orphaned", "[contract]") {
  for (const std::string kind : {"StatefulSet", "Deployment"}) {
    INFO(kind);
    Cluster cluster;
    cluster.create(kind + "/web", sample(kind));
    const Json pod = await_only_pod(cluster, "example.test/app:1");
    cluster.remove(kind + "/web", "Orphan");
    cluster.await_gone(kind + "/web");
    cluster.create(kind + "/web", sample(kind));
    cluster.await(kind + "/web", "status.readyReplicas", 1);
    CHECK(object_uid(await_only_pod(cluster, "example.test/app:1")) == object_uid(pod));
    cluster.remove(kind + "/web", "Foreground");
    cluster.await_count("Pod", 0);
    cluster.await_gone(kind + "/web");
  }
}

TEST_CASE("a rolling Deployment keeps its old pod until the new one is ready, and a recreating one does not",
          "[contract]") {
  for (const std::string strategy : {"RollingUpdate", "Recreate"}) {
    INFO(strategy);
    Cluster cluster;
    const auto await_status = [&](const Json& counts) {
      cluster.side->eventually("the status has " + counts.dump(), [&] {
        return cluster.get("Deployment/web")["status"].with("conditions", {}) == counts;
      });
    };
    const Json whole = "{replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}"_yaml;
    cluster.create("Deployment/web", sample("Deployment").with_path("spec.strategy.type", strategy));
    await_status(whole.with("observedGeneration", 1));
    CHECK(await_condition(cluster, "Deployment/web", "Progressing", "NewReplicaSetAvailable")["status"] == "True");
    CHECK(condition_of(cluster.get("Deployment/web"), "Available")["reason"] == "MinimumReplicasAvailable");

    cluster.patch("Deployment/web", running_image("example.test/broken:1"));
    const Json stuck = "{observedGeneration: 2, replicas: 1, updatedReplicas: 1, unavailableReplicas: 1}"_yaml;
    await_status(strategy == "Recreate" ? stuck : merged(stuck, whole.with("replicas", 2)));
    CHECK(condition_of(cluster.get("Deployment/web"), "Available")["status"] ==
          (strategy == "Recreate" ? "False" : "True"));

    cluster.patch("Deployment/web", running_image("example.test/app:2"));
    const Json pod = await_only_pod(cluster, "example.test/app:2");
    await_status(whole.with("observedGeneration", 3));
    CHECK(controller_of(pod)["name"] == "web-" + label(pod, "pod-template-hash").string());
    CHECK(annotation(cluster.get("Deployment/web"), "deployment.kubernetes.io/revision") == "3");
    CHECK(cluster.list("ReplicaSet").size() == 3);

    cluster.patch("Deployment/web", "spec: {replicas: 0}"_yaml);
    await_status("observedGeneration: 4"_yaml);
    cluster.await_count("Pod", 0);
  }
}

TEST_CASE("a pod that is refused is reported, and made once its ServiceAccount is there", "[contract]") {
  Cluster cluster;
  for (const std::string kind : {"StatefulSet", "Deployment"}) {
    cluster.create(kind + "/web", sample(kind).with_path("spec.template.spec.serviceAccountName", "app"));
  }
  CHECK_THAT(await_condition(cluster, "Deployment/web", "ReplicaFailure", "FailedCreate")["message"].string(),
             Contains(R"(serviceaccount "app" not found)"));
  cluster.side->eventually("the StatefulSet has a warning", [&] {
    return !cluster
                .list("Event", "fieldSelector=type%3DWarning,reason%3DFailedCreate,involvedObject.kind%3DStatefulSet")
                .empty();
  });
  cluster.create("ServiceAccount/app");
  cluster.await_count("Pod", 2);
  await_condition(cluster, "Deployment/web", "ReplicaFailure", {});
}

TEST_CASE("a Job ends with its pods, and orphans them unless told otherwise", "[contract]") {
  Cluster cluster;
  cluster.create("Job/good", sample("Job"));
  cluster.create("Job/bad",
                 merged(sample("Job"), running_image("example.test/crashing:1")).with_path("spec.backoffLimit", 0));
  CHECK(await_condition(cluster, "Job/good", "Complete", "CompletionsReached")["status"] == "True");
  CHECK(await_condition(cluster, "Job/bad", "Failed", "BackoffLimitExceeded")["status"] == "True");
  CHECK(cluster.get("Job/good").get("status.succeeded") == 1);
  CHECK(cluster.get("Job/bad").get("status.failed") == 1);

  cluster.remove("Job/bad");
  cluster.try_remove("Job/good");
  cluster.await_count("Job", 0);
  const Json pod = cluster.await_count("Pod", 1).at(0);
  CHECK(label(pod, "job-name") == "good");
  CHECK(pod.get("status.phase") == "Succeeded");
  CHECK(!controller_of(pod));
}

}  // namespace reckon::contract
