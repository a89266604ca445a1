// Overrides, debug starts, cleanupOnStop, restores and upstream's scripts, on the whole system.
#include "actors/devfile/lifecycle.hpp"
#include "actors/devworkspace/trouble.hpp"
#include "actors/registry_auth/registry_auth.hpp"
#include "events/object.hpp"
#include "tests/actors/devworkspace/site.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

Key deployment() { return Site::key("Deployment", "one"); }
Json pod_of(const Site& site) { return site.get(deployment()).get("spec.template.spec"); }

void set_started(Site& site, bool started) {
  site.cluster.patch(Site::workspace("one"), Json().with_path("spec.started", started));
  site.run();
}

TEST_CASE("A container may mount a volume that pod-overrides define, and no unknown one") {
  Site site;
  const Json mounting = R"({"spec": {"template": {"components": [{"name": "tools", "container": {"image": "go"},
      "attributes": {"container-overrides": {"volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}]}}}]}}})"_json;
  const Json defining = R"({"pod-overrides": {"spec": {"volumes": [{"name": "shm", "emptyDir": {}}]}}})"_json;
  site.add("one", mounting.with_path("spec.template.attributes", defining));
  site.add("two", mounting);
  site.rig.start();
  site.run(10s);
  CHECK(site.phase("one") == "Running");
  CHECK(pod_of(site)["volumes"].at(0)["name"] == "shm");
  CHECK(site.phase("two") == "Failed");
  CHECK_THAT(site.message("two"), Contains(R"(mounts "shm")"));
}

TEST_CASE("A debug start that fails keeps its pod for the progressTimeout") {
  Site site;
  site.pods_start = false;
  site.configure(R"({"progressTimeout": "20s"})"_json);
  site.add("one", R"({"metadata": {"annotations": {"controller.devfile.io/debug-start": "true"}}})"_json);
  site.rig.start();
  site.run(35s);
  CHECK(site.phase("one") == "Failing");
  CHECK(site.get(deployment()).get("spec.replicas") == 1);
  site.run(25s);
  CHECK(site.phase("one") == "Failed");
  CHECK(site.get(deployment()).get("spec.replicas") == 0);
}

TEST_CASE("A failed postStart hook is reported by its exit code, without its script or output") {
  const auto reported = [](const char* message) {
    const Json waiting = Json::object({{"reason", "PostStartHookError"}, {"message", message}});
    const Json statuses = Json::array({Json().with_path("state.waiting", waiting)});
    return stuck_containers(Json().with_path("status.containerStatuses", statuses)).at(0)["message"].string();
  };
  CHECK_THAT(reported("command 'echo exited with luck' exited with 2: , message: \"hunter2\""),
             Contains("exited with 2;") && !Contains("hunter2") && !Contains("luck"));
  CHECK_THAT(reported("command 'sleep 600' exited with 124: "), Contains("postStartTimeout"));
  CHECK(reported("there is no /bin/sh") == "there is no /bin/sh");
}

TEST_CASE("With cleanupOnStop, a stop deletes what is the workspace's alone, and a start brings it back") {
  Site site;
  site.configure(R"({"cleanupOnStop": true})"_json);
  site.add("one");
  site.rig.start();
  site.run();
  const Json owner = Json::object({{"uid", object_uid(site.get(Site::workspace("one")))}});
  const Json labelled = R"({"metadata": {"labels": {"controller.devfile.io/devworkspace_id": "one"}}})"_json;
  site.cluster.put(Site::key("Secret", "own"), labelled.with_path("metadata.ownerReferences", Json::array({owner})));
  site.cluster.put(Site::key("ConfigMap", "foreign"), labelled);
  const std::vector<Key> going{deployment(), Site::key("ConfigMap", "one-metadata"),
                               Site::key("DevWorkspaceRouting", "routing-one")};

  set_started(site, false);
  CHECK(site.phase("one") == "Stopped");
  for (const Key& key : going) CHECK_FALSE(site.get(key));
  CHECK_FALSE(site.get(Site::key("Secret", "own")));
  for (const Key& key : {Site::claim(), Site::key("ServiceAccount", "one-sa"), Site::key("ConfigMap", "foreign")}) {
    CHECK(site.get(key));
  }

  set_started(site, true);
  CHECK(site.phase("one") == "Running");
  for (const Key& key : going) CHECK(site.get(key));
}

TEST_CASE("A restore gets the namespace's registry credentials, which are copied there if they are missing") {
  Site site;
  site.configure(R"({"backupCronJob": {"registry": {"path": "backups.test", "authSecret": "push"}}})"_json);
  const Key copy = Site::key("Secret", registry_auth_name);
  const Json secret = R"({"metadata": {"labels": {"controller.devfile.io/watch-secret": "true"}},
      "type": "kubernetes.io/dockerconfigjson", "data": {".dockerconfigjson": "e30="}})"_json;
  const auto start = [&](const Json& change) {
    site.add("one", change);
    site.rig.start();
    site.run(10s);
  };
  const Json restoring = with_attribute("restore-workspace", true);

  SECTION("from the config namespace") {
    site.cluster.put(Key("Secret/operator/push"), secret);
    start(restoring);
    CHECK(site.get(copy)["data"] == secret["data"]);
    CHECK(site.get(copy)["type"] == secret["type"]);
    CHECK(pod_of(site)["volumes"].at(0).get("secret.secretName") == registry_auth_name);
  }
  SECTION("but never over the namespace's own") {
    site.cluster.put(Key("Secret/operator/push"), secret);
    site.cluster.put(copy, R"({"data": {".dockerconfigjson": "b3du"}})"_json);
    start(restoring);
    CHECK(site.phase("one") == "Running");
    CHECK(site.get(copy)["data"][".dockerconfigjson"] == "b3du");
  }
  SECTION("nor for a workspace that restores nothing") {
    site.cluster.put(Key("Secret/operator/push"), secret);
    start({});
    CHECK(site.phase("one") == "Running");
    CHECK_FALSE(site.get(copy));
  }
  SECTION("nor on the word of an external config") {
    site.cluster.put(Key("Secret/operator/other"), secret);
    site.cluster.put(Site::key("DevWorkspaceOperatorConfig", "mine"),
                     Json().with_path("config.workspace.backupCronJob.registry.authSecret", "other"));
    start(R"({"spec": {"template": {"attributes": {"controller.devfile.io/restore-workspace": true,
        "controller.devfile.io/devworkspace-config": {"name": "mine", "namespace": "team"}}}}})"_json);
    CHECK_THAT(site.message("one"), Contains("Only the global config"));
    CHECK_FALSE(site.get(copy));
  }
  SECTION("and it fails if there are none to copy") {
    start(restoring);
    CHECK(site.phase("one") == "Failed");
    CHECK_THAT(site.message("one"), Contains("no Secret operator/push"));
  }
}

TEST_CASE("A running pod keeps upstream's scripts until it is started again or must change anyway") {
  const Json with_hook = R"({"spec": {"template": {"events": {"preStop": ["save"]},
      "commands": [{"id": "save", "exec": {"component": "tools", "commandLine": "sync"}}]}}})"_json;
  const Json upstreams = shell_hook("{\nsync\n}\n");
  Site earlier;
  earlier.add("one", with_hook);
  earlier.rig.start();
  earlier.run();
  const Json tools = pod_of(earlier)["containers"].at(0);

  // As upstream left it: with its script, and no stamp.
  Site site;
  site.add("one", with_hook);
  const Json owner = controller_of(earlier.get(deployment()));
  const Json metadata = Json::object(
      {{"labels", earlier.get(deployment()).get("metadata.labels")},
       {"ownerReferences", Json::array({owner.with("uid", object_uid(site.get(Site::workspace("one"))))})}});
  site.cluster.put(deployment(), earlier.get(deployment())
                                     .with("metadata", metadata)
                                     .with_path("spec.template.spec.containers",
                                                Json::array({tools.with_path("lifecycle.preStop", upstreams)})));
  site.rig.start();
  site.run();
  const auto hook = [&] { return pod_of(site)["containers"].at(0).get("lifecycle.preStop"); };
  CHECK(site.phase("one") == "Running");
  CHECK(site.count("patch Deployment") == 0);

  site.configure(R"({"progressTimeout": "9m"})"_json);
  site.run();
  CHECK(site.get(deployment()).get("spec.progressDeadlineSeconds") == 540);
  CHECK(hook() == upstreams);

  SECTION("a restart") {
    set_started(site, false);
    set_started(site, true);
  }
  SECTION("a change of config") { site.configure(R"({"idleTimeout": "1h"})"_json); }
  SECTION("a new annotation") { site.configure(R"({"podAnnotations": {"a": "b"}})"_json); }
  site.run();
  CHECK(hook() == tools.get("lifecycle.preStop"));
}

}  // namespace
}  // namespace reckon::devworkspace
