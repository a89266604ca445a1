// What a Tensorboard learns from the rest of the cluster, through the real engine.
#include "actors/claim/mounts.hpp"
#include "actors/tensorboard/children.hpp"
#include "actors/tensorboard/sources.hpp"
#include "actors/tensorboard/system.hpp"
#include "tests/actors/tensorboard/samples.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"

namespace reckon::tensorboard::samples {
namespace {

using Requests = std::vector<std::string>;

const Key trainer("Pod/team/trainer");

Json pod_on(std::string_view node, std::string_view phase = "Running") {
  return R"({"metadata": {"labels": {"app": "board"}}, "spec": {"containers": [{"env": [{"value": "private"}]}],
      "volumes": [{"name": "out", "persistentVolumeClaim": {"claimName": "logs"}}]}})"_json
      .with_path("spec.nodeName", node)
      .with_path("status.phase", phase);
}

Json server_pod_on(std::string_view node, const std::string& name) {
  const Json owner = Json::object({{"kind", "ReplicaSet"}, {"name", name + "-5d4"}, {"controller", true}});
  return pod_on(node)
      .with_path("metadata.labels", Json::object({{"app", name}, {"pod-template-hash", "5d4"}}))
      .with_path("metadata.ownerReferences", Json::array({owner}));
}

struct Site : EngineRig {
  Site() : EngineRig({&tensorboard_system()}) {
    set("rwo-pvc-scheduling", true);
    cluster.put(claim, R"({"status": {"phase": "Bound", "accessModes": ["ReadWriteOnce"]}})"_json);
    cluster.put(board, with_logs("pvc://logs/run-1"));
  }

  void set(std::string_view setting, const Json& value) { options.settings = options.settings.with(setting, value); }
  Requests settle() {
    run(1min);
    return take_requests();
  }
  void begin(int ready_pods) {
    start();
    cluster.patch(deployment, with_ready(ready_pods));
    settle();
  }
  std::string preferred_node() const { return server_in(cluster.get(deployment)).node; }
};

TEST_CASE_METHOD(Site, "a server is made beside a running pod, and stays when that leaves") {
  cluster.put(Key("Pod/team/done"), pod_on("node-a", "Succeeded"));
  cluster.put(Key("Pod/other/namesake"), pod_on("node-a"));
  cluster.put(trainer, pod_on("node-b"));
  begin(1);
  CHECK(cluster.get(deployment).get("metadata.generation") == 1);
  CHECK(cluster.get(deployment).get("spec.template.spec.affinity") == R"({"nodeAffinity": {
      "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": {"matchExpressions": [
          {"key": "kubernetes.io/hostname", "operator": "In", "values": ["node-b"]}]}}]}})"_json);
  cluster.remove(trainer);
  CHECK(settle().empty());
  cluster.put(trainer, pod_on("node-c"));
  CHECK(settle().empty());
  stop();
  start();
  CHECK(settle().empty());

  cluster.patch(deployment, with_ready(0));
  settle();
  CHECK(preferred_node() == "node-c");
  CHECK(decisions_that_replay_differently().empty());
}

TEST_CASE_METHOD(Site, "a server that is not ready moves towards a neighbour, which its own pod is not") {
  begin(0);
  cluster.put(Key("Pod/team/own"), server_pod_on("node-a", "board"));
  CHECK(settle().empty());
  cluster.put(trainer, pod_on("node-a"));
  CHECK(settle().empty());  // It is there already.
  cluster.remove(trainer);
  cluster.put(Key("Pod/team/another"), server_pod_on("node-b", "another"));
  CHECK(settle() == Requests{"patch Deployment/team/board"});
  CHECK(preferred_node() == "node-b");
}

TEST_CASE_METHOD(Site, "a claim that many nodes can mount gives no preference, and hears of no pod") {
  cluster.patch(claim, R"({"status": {"accessModes": ["ReadWriteMany"]}})"_json);
  begin(0);
  const std::size_t before = decisions();
  cluster.put(trainer, pod_on("node-b"));
  settle();
  CHECK(decisions() == before);
  CHECK(preferred_node().empty());
}

TEST_CASE_METHOD(Site, "one more pod on the same node wakes no Tensorboard") {
  cluster.put(trainer, pod_on("node-b"));
  begin(1);
  const std::size_t before = decisions(board);
  cluster.put(Key("Pod/team/helper"), pod_on("node-b"));
  settle();
  CHECK(decisions(board) == before);
}

TEST_CASE_METHOD(Site, "by default no pod is watched") {
  options.settings = default_settings(tensorboard_system());
  for (const Source* source : tensorboard_system().sources(options.settings)) {
    CHECK(source->resource.kind != "Pod");
    CHECK(source->resource.kind != "VirtualService");
  }
  cluster.put(trainer, pod_on("node-b"));
  begin(0);
  CHECK(preferred_node().empty());
}

TEST_CASE("of others' objects, next to nothing is kept") {
  const auto kept = [](const Source& source, const Key& key, const Json& object) {
    FakeCluster cluster;
    return sight(source, key, cluster.put(key, object)).value_or(Sighting{}).body;
  };
  CHECK(kept(mounting_pod_source(), trainer, pod_on("node-b")) == R"({"claims": ["logs"], "node": "node-b",
      "metadata": {"name": "trainer", "namespace": "team", "uid": "00000001-uid"}})"_json);
  CHECK_FALSE(kept(mounting_pod_source(), trainer, pod_on("node-b").with_path("spec.volumes", {})));
  CHECK(kept(sources().deployments, deployment, with_ready(1).with_path("spec.template", pod_on("node-b"))) ==
        R"({"metadata": {"name": "board", "namespace": "team", "uid": "00000001-uid"}})"_json);
}

TEST_CASE_METHOD(Site, "the route comes when Istio does, and comes back when it is deleted") {
  set("istio-gateway", "mesh/door");
  set("istio-host", "boards.example");
  set("cluster-domain", "corp.internal");
  unserved.insert(sources().virtual_services.id);
  begin(1);
  CHECK(last_state(cluster.get(board)) == "Available");
  CHECK_FALSE(cluster.get(route));

  unserved.clear();
  CHECK(settle() == Requests{"create VirtualService/team/board"});
  cluster.remove(route);
  settle();
  CHECK(cluster.get(route)["spec"] == R"({"gateways": ["mesh/door"], "hosts": ["boards.example"], "http": [{
      "match": [{"uri": {"prefix": "/tensorboard/team/board/"}}], "rewrite": {"uri": "/"}, "timeout": "300s",
      "route": [{"destination": {"host": "board.team.svc.corp.internal", "port": {"number": 80}}}]}]})"_json);
}

TEST_CASE_METHOD(Site, "another owner's Service is named, left alone and not routed to, until it goes") {
  set("istio-gateway", "mesh/door");
  const Json theirs = cluster.put(service, R"({"spec": {"selector": {"statefulset": "board"}},
      "metadata": {"ownerReferences": [{"kind": "Notebook", "uid": "n", "controller": true}]}})"_json);
  begin(1);
  CHECK_THAT(last_state(cluster.get(board)).string(), Contains("Service board exists"));
  CHECK(cluster.get(service) == theirs);
  CHECK_FALSE(cluster.get(route));
  cluster.remove(service);
  settle();
  CHECK(cluster.get(route).get("spec.hosts") == Json::array({"*"}));
  CHECK(last_state(cluster.get(board)) == "Available");
}

}  // namespace
}  // namespace reckon::tensorboard::samples
