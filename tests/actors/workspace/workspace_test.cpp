#include "tests/actors/workspace/story.hpp"

namespace reckon {
namespace {

const Json pending = R"({"phase": "Pending"})"_json;
const Json new_security = R"({"podTemplate": {"securityContext": {"fsGroup": 7}}})"_json;

TEST_CASE_METHOD(WorkspaceStory, "a quick start without Istio takes three children and one status") {
  CHECK(settle().size() == 3);
  start_pod();
  CHECK(settle() == Requests{"patch-status Workspace/team/ada"});
  CHECK(status()["state"] == "Running");
  CHECK(status()["lastRunningTime"] == unix_millis(now));
  CHECK(cluster.keys("VirtualService").empty());
  restart();
  CHECK(wait(1h).empty());
}

TEST_CASE_METHOD(WorkspaceStory, "a route follows a Service that was made again under another name") {
  settings = settings.with("use-istio", true);
  settle();
  const Key taken = cluster.only("Service");
  cluster.remove(taken);
  cluster.put(taken, Json::object());
  settle();
  cluster.remove(taken);
  CHECK(child("VirtualService").get("spec.http").at(0)["route"].at(0).get("destination.host") ==
        std::string(cluster.only("Service").name()) + ".team.svc.cluster.local");
}

TEST_CASE_METHOD(WorkspaceStory, "options follow their redirects only while paused with deferUpdates false") {
  const auto [spec, image] = GENERATE(table<const char*, const char*>({
      {R"({"paused": true, "deferUpdates": false})", "new"},
      {R"({"paused": true, "deferUpdates": true})", "old"},
      {R"({"paused": true})", "old"},
      {R"({"deferUpdates": false})", "old"},
  }));
  change_spec(R"({"podTemplate": {"options": {"imageConfig": "old"}}})");
  change_spec(spec);
  wait(10s);
  CHECK(object().get("spec.podTemplate.options.imageConfig") == image);
  CHECK(status().get("podTemplateOptions.imageConfig.desired") == "new");
  CHECK(status()["pendingRestart"] == (Json(image) == "old"));
}

TEST_CASE_METHOD(WorkspaceStory, "a flaw is an Error that names its cause, and no pod is made") {
  const auto [changes, cause] = GENERATE(table<const char*, const char*>({
      {R"({"options": {"podConfig": {"values": []}}})", "no podConfig \"small\""},
      {R"({"options": {"podConfig": {"values": [{"id": "small", "redirect": {"to": "small"}}]}}})", "cycle"},
      {R"({"options": {"podConfig": {"values": [{"id": "small", "redirect": {"to": "x"}}]}}})", "does not exist"},
      {R"({"extraEnv": [{"name": "BAD", "value": "{{ oops"}]})", "BAD"},
  }));
  change_kind(Json::object({{"podTemplate", parse_json(changes)}}));
  settle();
  CHECK(status()["state"] == "Error");
  CHECK_THAT(status()["stateMessage"].string(), Contains(cause));
  CHECK(cluster.keys("StatefulSet").empty());
  CHECK(last().messages.contains("uses:WorkspaceKind/lab"));
}

TEST_CASE_METHOD(WorkspaceStory, "the cause is a scheduling condition, else a container, else the newest Warning") {
  const auto [pod_status, cause] = GENERATE(table<const char*, const char*>({
      {R"({"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "full"}],
           "containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]})",
       "full"},
      {R"({"initContainerStatuses": [{"name": "prepare", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]})",
       "prepare"},
      {R"({"containerStatuses": [{"name": "side", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]})", "side"},
      {"{}", "2024-01-02"},
  }));
  const Json pod = cluster.get(start_pod(apply_merge_patch(pending, parse_json(pod_status))));
  const Json about = Json::object({{"kind", "Pod"}, {"name", object_name(pod)}, {"uid", object_uid(pod)}});
  for (const char* time : {"2024-01-02T00:00:00Z", "2024-01-01T00:00:00Z"})
    cluster.put({"Event", "team", time},
                Json::object({{"involvedObject", about}, {"message", time}, {"lastTimestamp", time}}));
  settle();
  CHECK(status()["state"] == "Error");
  CHECK_THAT(status()["stateMessage"].string(), Contains(cause));
}

TEST_CASE_METHOD(WorkspaceStory, "a claim is named while it holds the pod up, and not once the pod runs") {
  change_spec(R"({"podTemplate": {"volumes": {"home": "disk"}}})");
  hear(Key("PersistentVolumeClaim/team/disk"), R"({"state": "terminating"})"_json);
  start_pod(pending);
  wait(10s);
  CHECK_THAT(status()["stateMessage"].string(), Contains("disk is being deleted"));
  start_pod();
  settle();
  CHECK(status()["state"] == "Running");
}

TEST_CASE_METHOD(WorkspaceStory, "a pod of the old revision is not Running, and is replaced only if it is not ready") {
  const bool ready = GENERATE(false, true);
  const Key pod = start_pod(ready ? samples::ready_pod_status() : pending);
  change_kind(new_security);
  settle();
  CHECK(cluster.get(pod));
  samples::observe(cluster, cluster.only("StatefulSet"));
  wait(10s);
  CHECK(status()["state"] != "Running");
  CHECK(cluster.get(pod).is_null() != ready);
}

TEST_CASE_METHOD(WorkspaceStory, "under on-next-start a kind's edit waits for a pause, or for the user's own edit") {
  settings = settings.with("restart-policy", "on-next-start");
  start_pod();
  settle();
  change_kind(new_security);
  CHECK(settle() == Requests{"patch-status Workspace/team/ada"});
  CHECK(status()["pendingRestart"] == true);
  CHECK(status()["state"] == "Running");
  change_spec(GENERATE(R"({"paused": true})", R"({"podTemplate": {"podMetadata": {"labels": {"a": "b"}}}})"));
  wait(10s);
  CHECK(child("StatefulSet").get("spec.template.spec.securityContext.fsGroup") == 7);
  CHECK(status()["pendingRestart"] == false);
}

TEST_CASE_METHOD(WorkspaceStory, "a pause goes through Terminating, and its time does not move") {
  const Key pod = start_pod();
  change_spec(R"({"paused": true})");
  const Instant paused = now;
  wait(1min);
  CHECK(status()["state"] == "Terminating");
  CHECK(child("StatefulSet").get("spec.replicas") == 0);
  cluster.remove(pod);
  settle();
  CHECK(status()["state"] == "Paused");
  CHECK(status()["pauseTime"] == unix_millis(paused));
}

TEST_CASE_METHOD(WorkspaceStory, "a role that the kind withdraws loses its binding") {
  change_kind(R"({"podTemplate": {"serviceAccount": {"clusterRoles": [{"name": "a"}, {"name": "b"}]}}})"_json);
  settle();
  CHECK(cluster.keys("RoleBinding").size() == 2);
  change_kind(R"({"podTemplate": {"serviceAccount": {"clusterRoles": [{"name": "b"}]}}})"_json);
  settle();
  CHECK(child("RoleBinding").get("roleRef.name") == "b");
}

}  // namespace
}  // namespace reckon
