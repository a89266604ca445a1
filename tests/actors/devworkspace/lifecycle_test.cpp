// Starting, failing and stopping.
#include "actors/devworkspace/health.hpp"
#include "actors/devworkspace/identity.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "tests/actors/devworkspace/site.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

Json with_editor() {
  return R"({"spec": {"template": {"components": [{"name": "tools", "container": {"image": "example.test/tools",
      "endpoints": [{"name": "editor", "targetPort": 3100, "attributes": {"type": "main"}}]}}]}}})"_json;
}

Json asking_for(std::string_view id) {
  const Json annotations = Json::object({{"controller.devfile.io/devworkspace_id_override", id}});
  return R"({"status": null})"_json.with_path("metadata.annotations", annotations);
}

Json started(bool value) { return Json().with_path("spec.started", value); }

}  // namespace

TEST_CASE("an id is the status's, else the annotation's, else the first 16 digits of the uid") {
  const Json workspace = R"({"metadata": {"uid": "0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9"}})"_json;
  const Json chosen = apply_merge_patch(workspace, asking_for("mine"));
  CHECK(wanted_id(workspace) == "workspace0a1b2c3d4e5f6071");
  CHECK(wanted_id(apply_merge_patch(workspace, asking_for(""))) == "workspace0a1b2c3d4e5f6071");
  CHECK(wanted_id(chosen) == "mine");
  CHECK(wanted_id(chosen.with_path("status.devworkspaceId", "first")) == "first");
}

TEST_CASE("a chosen id that is malformed is refused before anything is made") {
  const std::string id = GENERATE(std::string(26, 'a'), "../other", "Capital", "a b", "-a");
  Site site;
  site.add("ada", asking_for(id));
  site.rig.start();
  site.run();
  CHECK(site.phase("ada") == "Failed");
  CHECK_THAT(site.message("ada"), Contains("devworkspace_id_override"));
  CHECK(site.count("create") == 0);
}

TEST_CASE("of two that choose one id, one gets it, and the other when it falls free") {
  Site site;
  site.add("ada", asking_for("ours"));
  site.add("bob", asking_for("ours"));
  site.rig.start();
  site.run();
  CHECK(site.phase("ada") == "Running");
  CHECK(site.phase("bob") == "Failed");
  CHECK_THAT(site.message("bob"), Contains("DevWorkspace ada"));
  site.cluster.remove(Site::workspace("ada"));
  site.run();
  CHECK(site.phase("bob") == "Failed");  // Or the Job would remove its files too.
  site.cluster.patch(Site::key("Job", "cleanup-ours"),
                     R"({"status": {"conditions": [{"type": "Complete", "status": "True"}]}})"_json);
  site.run();
  CHECK(site.get(Site::workspace("bob")).get("status.devworkspaceId") == "ours");
}

TEST_CASE("a quick start writes its status once, needs no creator, and then rests, also without its journal") {
  Site site;
  site.add("ada", R"({"status": null})"_json);
  site.rig.start();
  site.run();
  CHECK(site.phase("ada") == "Running");
  CHECK(site.count("patch-status DevWorkspace/") == 1);
  CHECK(site.rig.decisions_that_replay_differently().empty());

  const std::size_t decisions = site.rig.decisions();
  site.run(10min);
  CHECK(site.rig.decisions() == decisions);
  site.rig.stop();
  site.rig.journal = {};
  site.rig.start();
  site.run();
  CHECK(site.rig.take_requests().empty());
}

TEST_CASE("a later phase makes nothing while an earlier one waits") {
  Site site;
  site.add("ada", R"({"spec": {"routingClass": "che"}})"_json);
  site.rig.start();
  site.run();
  CHECK(site.condition("ada", "StorageReady")["status"] == "True");
  CHECK(site.condition("ada", "RoutingReady")["status"] == "False");
  CHECK_THAT(site.message("ada"), Contains("che"));
  CHECK(site.cluster.keys("ServiceAccount").empty());
  CHECK(site.cluster.keys("Deployment").empty());
}

TEST_CASE("the health check's path follows the main URL's") {
  CHECK(health_url("http://a.test") == "http://a.test/healthz");
  CHECK(health_url("https://a.test/ide/?folder=/projects/#top") == "https://a.test/ide/healthz?folder=/projects/");
  CHECK(health_url("wss://a.test:8443/") == "https://a.test:8443/healthz");
}

TEST_CASE("a workspace runs once its editor gives any answer but a server error") {
  const auto [code, phase] = GENERATE(table<int, std::string>({{200, "Running"},
                                                               {204, "Running"},
                                                               {302, "Running"},
                                                               {401, "Running"},
                                                               {404, "Running"},
                                                               {500, "Starting"},
                                                               {503, "Starting"},
                                                               {Outcome::unknown, "Starting"}}));
  CAPTURE(code);
  Site site;
  site.add("ada", with_editor());
  site.rig.start();
  site.run();
  REQUIRE(site.count("fetch") == 1);
  site.rig.finish_probe({.code = code});
  site.run();
  CHECK(site.phase("ada") == phase);
  CHECK(site.count("fetch") == (phase == "Running" ? 0 : 1));
}

TEST_CASE("the editor is checked again after its pod was down, and not after reckon was") {
  Site site;
  site.add("ada", with_editor());
  site.rig.start();
  site.run();
  site.rig.finish_probe({.code = 200});
  site.run();
  site.rig.take_requests();
  site.rig.stop();
  site.rig.journal = {};
  site.rig.start();
  site.run();
  CHECK(site.count("fetch") == 0);

  for (const bool up : {false, true}) {
    site.pods_start = up;
    site.run();
  }
  CHECK(site.count("fetch") == 1);
  CHECK(site.phase("ada") == "Starting");
}

TEST_CASE("a health check that a restart cut short has not failed") {
  Site site;
  site.add("ada", with_editor());
  site.rig.start();
  site.run();
  site.rig.crash();
  site.rig.start();
  site.run();
  CHECK_THAT(site.message("ada"), Contains("is being checked"));
}

TEST_CASE("a new leader leaves a workspace Running while it checks the editor for itself") {
  Site site;
  site.add("ada", with_editor());
  site.rig.start();
  site.run();
  site.rig.stop();
  const MemoryJournal standby = site.rig.journal;  // Which has seen the start, and no answer.
  site.rig.start();
  site.run();
  site.rig.finish_probe({.code = 200});
  site.run();
  site.rig.stop();
  site.rig.journal = standby;
  site.rig.start();
  site.run();
  CHECK(site.phase("ada") == "Running");
  site.rig.finish_probe({.code = 503});
  site.run();
  CHECK(site.phase("ada") == "Starting");
}

TEST_CASE("a Deployment that has lost its label does not run on in a stopped workspace") {
  Site site;
  site.add("ada");
  site.rig.start();
  site.run();
  site.rig.stop();
  site.cluster.patch(Site::key("Deployment", "ada"), R"({"metadata": {"labels": null}})"_json);
  site.cluster.patch(Site::workspace("ada"), started(false));
  site.rig.start();
  site.run();
  CHECK(site.phase("ada") == "Stopped");
  CHECK(site.cluster.keys("Deployment").empty());
}

TEST_CASE("what waiting will not cure fails a start, unless the config ignores it") {
  const auto [kind, content, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"Pod", R"({"containerStatuses": [{"name": "a", "state": {"waiting": {"reason": "ContainerCreating"}}}]})", ""},
      {"Pod", R"({"containerStatuses": [{"name": "a", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]})", ""},
      {"Pod", R"({"containerStatuses": [{"name": "a", "state": {"waiting": {"reason": "PostStartHookError"}}}]})",
       "Container a is in PostStartHookError"},
      {"Pod", R"({"initContainerStatuses": [{"name": "b", "state": {"terminated": {"reason": "RunContainerError"}}}]})",
       "Init container b is in RunContainerError"},
      {"Event", R"({"reason": "FailedMount", "count": 2})", ""},
      {"Event", R"({"reason": "FailedMount", "series": {"count": 3}, "message": "busy"})", "FailedMount: busy"},
      {"Event", R"({"reason": "FailedMount", "count": 9, "message": "volume devworkspace-serving-cert-x"})", ""},
      {"Event", R"({"reason": "FailedScheduling"})", "FailedScheduling"},
      {"Event",
       R"({"reason": "FailedScheduling", "message": "persistentvolumeclaim \"claim-devworkspace\" not found"})", ""},
      {"Event", R"({"reason": "FailedScheduling", "message": "persistentvolumeclaim \"other\" not found"})", "other"},
      {"Event", R"({"reason": "Unhealthy", "count": 9})", ""},
      {"Deployment", R"({"reason": "FailedCreate", "message": "exceeded quota"})", "exceeded quota"},
      {"Deployment", R"({"reason": "FailedCreate", "message": "failed calling webhook"})", ""},
      {"Deployment", R"({"reason": "ProgressDeadlineExceeded"})", "ProgressDeadlineExceeded"},
  }));
  CAPTURE(content);
  Site site;
  site.configure(R"({"ignoredUnrecoverableEvents": ["ImagePullBackOff"]})"_json);
  site.pods_start = false;
  site.add("ada");
  site.rig.start();
  site.run();
  site.add_pod("ada-1", "ada", Json::object({{"status", kind == "Pod" ? parse_json(content) : Json()}}));
  const Json about = Json::object({{"kind", "Pod"}, {"uid", object_uid(site.get(Site::key("Pod", "ada-1")))}});
  if (kind == "Event") site.cluster.put(Site::key(kind, "news"), parse_json(content).with("involvedObject", about));
  if (kind == "Deployment")
    site.cluster.patch(Site::key(kind, "ada"),
                       Json().with_path("status.conditions", Json::array({parse_json(content)})));
  site.run();
  CHECK(site.phase("ada") == (cause.empty() ? "Starting" : "Failed"));
  CHECK(site.get(Site::workspace("ada")).get("spec.started") == cause.empty());
  CHECK_THAT(site.condition("ada", "FailedStart")["message"].string(), Contains(cause));
}

TEST_CASE("a start without progress times out, and says what it waited for") {
  Site site;
  site.configure(R"({"progressTimeout": "1m"})"_json);
  site.pods_start = false;
  site.add("ada");
  site.rig.start();
  site.run();
  site.cluster.patch(Site::key("Deployment", "ada"), R"({"status": {"conditions": [
      {"reason": "FailedCreate", "message": "failed calling webhook gate"}]}})"_json);
  site.run(50s);
  CHECK(site.phase("ada") == "Starting");
  site.run(15s);
  CHECK(site.phase("ada") == "Failed");
  CHECK_THAT(site.message("ada"), Contains("1m") && Contains("webhook gate"));
}

TEST_CASE("a take-over restarts no pod that is behind the config") {
  Site site;
  site.add("ada");
  site.rig.start();
  site.run();
  site.rig.stop();
  site.rig.journal = {};
  const Key deployment = Site::key("Deployment", "ada");
  site.cluster.patch(deployment, R"({"metadata": {"annotations": null}})"_json);
  const Json before = site.get(deployment);
  site.configure(R"({"imagePullPolicy": "Never"})"_json);
  site.rig.start();
  site.run();
  CHECK(site.get(deployment) == before);
  CHECK_THAT(site.condition("ada", "DevWorkspaceWarning")["message"].string(), Contains("next start"));
}

TEST_CASE("volumes that were meant to last come first in an ephemeral workspace") {
  Site site;
  const Json components = R"([{"name": "tools", "container": {"image": "tools", "annotation": {"service": {"a": "1"}}}},
      {"name": "side", "container": {"image": "side", "annotation": {"service": {"a": "2"}}}},
      {"name": "scratch", "volume": {"ephemeral": true}}, {"name": "cache", "volume": {}}])"_json;
  site.add("ada", with_attribute("storage-type", "ephemeral").with_path("spec.template.components", components));
  site.rig.start();
  site.run();
  Items names;
  for (const Json& volume : site.get(Site::key("Deployment", "ada")).get("spec.template.spec.volumes").items()) {
    if (volume["emptyDir"]) names.push_back(volume["name"]);
  }
  CHECK(Json(names) == Json::array({"cache", "scratch", "projects"}));
}

TEST_CASE("bad input fails a workspace by name") {
  const auto [config, change, cause] = GENERATE(table<Json, Json, std::string>({
      {"{}"_json, with_attribute("storage-type", "async"), "async"},
      {"{}"_json, with_attribute("storage-type", 7), "7"},
      {"{}"_json, R"({"spec": {"template": {"parent": {"id": "base"}}}})"_json, "parent"},
      {R"({"progressTimeout": "soon"})"_json, Json(), "soon"},
      {R"({"pvcName": "a/b"})"_json, Json(), "a/b"},
      {R"({"serviceAccount": {"disableCreation": true}})"_json, Json(), "serviceAccountName"},
  }));
  Site site;
  site.configure(config);
  site.add("ada", change);
  site.rig.start();
  site.run();
  CHECK(site.phase("ada") == "Failed");
  CHECK_THAT(site.condition("ada", "FailedStart")["message"].string(), Contains(cause));
  CHECK(site.cluster.keys("Deployment").empty());
}

TEST_CASE("a child that the server rejects fails the start, and the next start tries at once") {
  const std::string kind = GENERATE("PersistentVolumeClaim", "DevWorkspaceRouting", "ServiceAccount", "Deployment");
  Site site;
  site.cluster.refuse = [&](const Effect& effect) -> std::optional<Outcome> {
    if (effect.verb != Verb::create || effect.target.kind() != kind) return std::nullopt;
    return Outcome{.code = 403, .reason = "Forbidden", .message = "over quota"};
  };
  site.add("ada");
  site.rig.start();
  site.run();
  CHECK(site.phase("ada") == "Failed");
  CHECK_THAT(site.message("ada"), Contains(kind) && Contains("over quota"));
  site.cluster.refuse = nullptr;
  site.cluster.patch(Site::workspace("ada"), started(true));
  site.run(1s);
  CHECK(site.phase("ada") == "Running");
  CHECK_FALSE(site.condition("ada", "FailedStart"));
}

TEST_CASE("with on-next-start, a config's change waits for a start, and the user's own does not") {
  Site site;
  site.rig.options.settings = site.rig.options.settings.with("restart-policy", "on-next-start");
  const auto scheduler = [&] {
    return site.get(Site::key("Deployment", "ada")).get("spec.template.spec.schedulerName");
  };
  site.add("ada");
  site.rig.start();
  site.run();
  site.configure(R"({"schedulerName": "first"})"_json);
  site.run();
  CHECK_FALSE(scheduler());
  CHECK(site.phase("ada") == "Running");
  CHECK(site.condition("ada", "DevWorkspaceWarning"));

  for (const bool value : {false, true}) {
    site.cluster.patch(Site::workspace("ada"), started(value));
    site.run();
  }
  CHECK(scheduler() == "first");
  site.configure(R"({"schedulerName": "second"})"_json);
  site.cluster.patch(Site::workspace("ada"), with_attribute("runtime-class", "sandbox"));
  site.run();
  CHECK(scheduler() == "second");
}

TEST_CASE("a running workspace outlasts the loss of the global config") {
  Site site;
  site.add("ada");
  site.rig.start();
  site.run();
  site.cluster.remove(Key("DevWorkspaceOperatorConfig/operator/devworkspace-operator-config"));
  site.run();
  CHECK(site.phase("ada") == "Running");
  CHECK(site.get(Site::key("DevWorkspaceRouting", "routing-ada")).get("status.phase") == "Ready");
}

TEST_CASE("a flaw in the config or the namespace leaves a running pod alone, and fails the next start") {
  const auto [config, cause] = GENERATE(table<Json, std::string>({
      {R"({"progressTimeout": "5min"})"_json, "5min"},
      {R"({"initContainers": [{"name": "extra", "args": "all"}]})"_json, "args must be a list"},
      {R"({"pvcName": "a/b"})"_json, "a/b"},
      {"{}"_json, "Secret extra"},
  }));
  Site site;
  site.add("ada");
  site.rig.start();
  site.run();
  const Json deployment = site.get(Site::key("Deployment", "ada"));
  site.configure(config);
  if (config.empty()) {
    site.cluster.put(Site::key("Secret", "extra"),
                     R"({"metadata": {"labels": {"controller.devfile.io/git-credential": "true",
                                                 "controller.devfile.io/watch-secret": "true"}}})"_json);
  }
  site.run();
  CHECK(site.phase("ada") == "Running");
  CHECK(site.condition("ada", "Ready")["status"] == "True");
  CHECK_THAT(site.condition("ada", "DevWorkspaceWarning")["message"].string(), Contains(cause));
  CHECK(site.get(Site::key("Deployment", "ada"))["spec"] == deployment["spec"]);

  for (const bool value : {false, true}) {
    site.cluster.patch(Site::workspace("ada"), started(value));
    site.run();
  }
  CHECK(site.phase("ada") == "Failed");
  CHECK_THAT(site.message("ada"), Contains(cause));
}

TEST_CASE("an image component and a Service's annotations give one Event, and no condition") {
  Site site;
  site.add("ada", R"({"spec": {"template": {"components": [{"name": "built", "image": {"imageName": "a"}},
      {"name": "tools", "container": {"image": "a", "annotation": {"service": {"k": "v"}}}}]}}})"_json);
  site.rig.start();
  site.run();
  CHECK(site.phase("ada") == "Running");
  CHECK_FALSE(site.condition("ada", "DevWorkspaceWarning"));
  REQUIRE(site.rig.notices.size() == 1);
  CHECK_THAT(site.rig.notices[0].message, Contains("image component") && Contains("annotation.service"));
}

TEST_CASE("a child that has lost its owner is taken back, if its stamp is this workspace's") {
  const bool stamped = GENERATE(true, false);
  const Key deployment = Site::key("Deployment", "ada");
  Site site;
  site.add("ada");
  site.rig.start();
  site.run();
  site.rig.take_requests();
  site.cluster.patch(deployment, stamped ? R"({"metadata": {"ownerReferences": null}})"_json
                                         : R"({"metadata": {"ownerReferences": null, "annotations": null}})"_json);
  site.run();
  CHECK(is_controlled_by(site.get(deployment), site.get(Site::workspace("ada"))) == stamped);
  CHECK(site.phase("ada") == (stamped ? "Running" : "Starting"));
  CHECK(site.count("patch Deployment") == (stamped ? 1 : 0));
}

TEST_CASE("an orphaning deletion that the watch has not shown yet is not undone") {
  Site site;
  site.add("ada");
  site.rig.start();
  site.run();
  site.rig.held_sources = {"devworkspaces"};
  site.cluster.remove(Site::workspace("ada"));
  site.cluster.patch(Site::key("Deployment", "ada"), R"({"metadata": {"ownerReferences": null}})"_json);
  site.run();
  const Json deployment = site.get(Site::key("Deployment", "ada"));
  REQUIRE(deployment);
  CHECK_FALSE(deployment.get("metadata.ownerReferences"));
}

}  // namespace reckon::devworkspace
