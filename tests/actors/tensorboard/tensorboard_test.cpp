#include "actors/tensorboard/system.hpp"
#include "tests/actors/tensorboard/samples.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/story.hpp"

namespace reckon::tensorboard::samples {
namespace {

constexpr const char* publish = "patch-status Tensorboard/team/board";
constexpr const char* rewrite = "patch Deployment/team/board";

struct BoardStory : Story {
  BoardStory() : Story(tensorboard_system(), board) {
    cluster.put(key, with_logs("pvc://logs/run-1"));
    hear(claim, R"({"state": "bound"})"_json);
  }

  void start() {
    settle();
    cluster.patch(deployment, with_ready(1));
    settle();
  }
  // The Deployment as upstream would have left it.
  void inherit() {
    start();
    cluster.patch(deployment, R"({"metadata": {"annotations": null, "managedFields": [{"manager": "manager",
        "fieldsV1": {"f:metadata": {"f:ownerReferences": {}}, "f:spec": {}}}]}})"_json);
    restart();
  }
  void label_it(const char* labels) { cluster.patch(key, Json().with_path("metadata.labels", parse_json(labels))); }
  Json pod() const { return cluster.get(deployment).get("spec.template"); }
  Json container() const { return pod().get("spec.containers").at(0); }
  std::string state() const { return last_state(object()).string(); }
};

TEST_CASE_METHOD(BoardStory, "a quick start without Istio takes two children and one status, and then nothing") {
  CHECK(wait(2s) == Requests{"create Deployment/team/board", "create Service/team/board"});
  cluster.patch(deployment, with_ready(1));
  CHECK(settle() == Requests{publish});
  CHECK(status() == R"({"readyReplicas": 1,
      "conditions": [{"deploymentState": "Available", "lastProbeTime": "2027-01-15T08:00:02Z"}]})"_json);
  cluster.patch(deployment, with_ready(2));
  CHECK(wait(1h).empty());
  restart();
  CHECK(wait(1h).empty());
}

TEST_CASE_METHOD(BoardStory, "a slow start says so after a while, and a server that goes down at once") {
  settle();
  cluster.patch(deployment, with_ready(0));
  CHECK(wait(5s) == Requests{publish});
  CHECK(state() == "Progressing");
  start();
  cluster.patch(deployment, with_ready(0));
  CHECK(settle() == Requests{publish});
  CHECK(status()["readyReplicas"] == 0);
  CHECK(notices.empty());
}

TEST_CASE_METHOD(BoardStory, "the logspath decides the directory and the volume") {
  const auto [logspath, directory, volume, mount] = GENERATE(table<const char*, std::string, const char*, const char*>({
      {"pvc://logs/", "/tensorboard_logs/", R"([{"name": "tbpd", "persistentVolumeClaim": {"claimName": "logs"}}])",
       R"([{"name": "tbpd", "readOnly": true, "mountPath": "/tensorboard_logs/"}])"},
      {"pvc://logs/a..b/", "/tensorboard_logs/",
       R"([{"name": "tbpd", "persistentVolumeClaim": {"claimName": "logs"}}])",
       R"([{"name": "tbpd", "readOnly": true, "mountPath": "/tensorboard_logs/", "subPath": "a..b/"}])"},
      {"/data", "/data", R"([{"name": "tbpd", "persistentVolumeClaim": {"claimName": "tb-volume"}}])",
       R"([{"name": "tbpd", "readOnly": true, "mountPath": "/data"}])"},
      {"gs://b/r", "gs://b/r", R"([{"name": "gcp-creds", "secret": {"secretName": "user-gcp-sa"}}])",
       R"([{"name": "gcp-creds", "readOnly": true, "mountPath": "/secret/gcp"}])"},
      {"s3://b/r", "s3://b/r", "null", "null"},
      {"/cns/r", "/cns/r", "null", "null"},
  }));
  hear(Key("PersistentVolumeClaim/team/tb-volume"), R"({"state": "bound"})"_json);
  start();
  cluster.patch(key, with_logs(logspath));
  CHECK(settle() == Requests{rewrite});
  CHECK(container()["args"] == Json::array({"--logdir=" + directory, "--bind_all"}));
  CHECK(pod().get("spec.volumes") == parse_json(volume));
  CHECK(container()["volumeMounts"] == parse_json(mount));
}

TEST_CASE_METHOD(BoardStory, "a logspath that cannot be served is named, makes no server and stops none") {
  const auto [logspath, cause] = GENERATE(table<const char*, const char*>({
      {"minio://b/r", R"(unknown scheme "minio")"},
      {"", "no logspath"},
      {"pvc://", R"(claim "")"},
      {"pvc://Logs\x1b/r", R"(claim "Logs\x1b")"},
      {"pvc://logs//r", R"(path "/r")"},
      {"pvc://logs/r/..", R"(path "r/..")"},
  }));
  const bool was_running = GENERATE(false, true);
  if (was_running) start();
  cluster.patch(key, with_logs(logspath));
  CHECK(settle() == Requests{publish});
  CHECK(wait(1h).empty());
  CHECK_THAT(state(), Contains(cause));
  CHECK(status()["readyReplicas"] == (was_running ? 1 : 0));
  CHECK(notices.size() == 1);
}

TEST_CASE("a name that no Service can have is reported, and a long one fits the port's") {
  Story dotted(tensorboard_system(), Key("Tensorboard/team/v1.2"));
  dotted.cluster.put(dotted.key, with_logs("s3://b"));
  CHECK(dotted.wait(1h) == Requests{"patch-status Tensorboard/team/v1.2"});
  CHECK_THAT(last_state(dotted.object()).string(), Contains("v1.2"));

  Story wordy(tensorboard_system(), Key("Tensorboard", "team", std::string(57, 'a') + "-bcdef"));
  wordy.cluster.put(wordy.key, with_logs("s3://b"));
  wordy.settle();
  const Json ports = wordy.cluster.get(wordy.cluster.only("Service")).get("spec.ports");
  CHECK(ports.at(0)["name"] == "http-" + std::string(57, 'a'));
}

TEST_CASE_METHOD(BoardStory, "a server waits for a missing claim, but not for one that is unbound") {
  hear(claim, R"({"state": "missing"})"_json);
  CHECK(wait(1h) == Requests{publish});
  CHECK(state() == "PersistentVolumeClaim logs does not exist");
  hear(claim, R"({"state": "pending"})"_json);
  CHECK(wait(1h) == Requests{"create Deployment/team/board", "create Service/team/board", publish});
  CHECK(state() == "PersistentVolumeClaim logs is not bound yet");
  cluster.patch(deployment, with_ready(1));
  hear(claim, R"({"state": "terminating"})"_json);
  CHECK(wait(1h) == Requests{publish});
  CHECK(state() == "PersistentVolumeClaim logs is being deleted");
  CHECK(last().messages.contains(use_topic(claim)));
}

TEST_CASE_METHOD(BoardStory, "a missing claim is named before a child's trouble, whichever came first") {
  cluster.refuse = [](const Effect& effect) {
    return effect.target.kind() == "Service" ? std::optional(Outcome{.code = 403, .message = "no room"}) : std::nullopt;
  };
  hear(claim, R"({"state": "bound"})"_json);
  wait(1min);
  REQUIRE_THAT(state(), Contains("no room"));
  hear(claim, R"({"state": "missing"})"_json);
  wait(1min);
  CHECK(state() == "PersistentVolumeClaim logs does not exist");
}

TEST_CASE_METHOD(BoardStory, "what Kubernetes refuses or gives up on is quoted") {
  cluster.refuse = [](const Effect& effect) {
    const Outcome refusal{.code = 403, .reason = "Forbidden", .message = "no room"};
    return effect.verb == Verb::create && effect.target == deployment ? std::optional(refusal) : std::nullopt;
  };
  wait(5s);
  CHECK(state() == "Cannot create Deployment board: no room");
  cluster.refuse = {};
  wait(5min);
  cluster.patch(deployment, R"({"status": {"conditions": [
      {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": "over quota"}]}})"_json);
  wait(5s);
  CHECK(state() == "ReplicaFailure: over quota");
  cluster.patch(deployment, R"({"status": {"conditions": [
      {"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded", "message": "slow"}]}})"_json);
  wait(5s);
  CHECK(state() == "ProgressDeadlineExceeded: slow");
}

TEST_CASE_METHOD(BoardStory, "only the newest ten conditions are kept") {
  start();
  for (int flap = 0; flap < 21; ++flap) {
    cluster.patch(deployment, with_ready(flap % 2));
    wait(1min);
  }
  CHECK(status()["conditions"].size() == 10);
  CHECK(state() == "Progressing");
  CHECK(status()["conditions"].at(9)["lastProbeTime"] == format_time(now - 1min));
}

TEST_CASE_METHOD(BoardStory, "labels follow to the pod, beside those of others, and cannot replace app") {
  label_it(R"({"app": "other", "team": "vision"})");
  start();
  cluster.patch(deployment, Json().with_path("spec.template.metadata.labels.theirs", "x"));
  CHECK(settle().empty());
  restart();
  label_it(R"({"team": null, "keys": "s3"})");
  CHECK(settle() == Requests{rewrite});
  CHECK(pod().get("metadata.labels") == R"({"app": "board", "keys": "s3", "theirs": "x"})"_json);
}

TEST_CASE_METHOD(BoardStory, "children are repaired, but for a Service's type, until their owner is deleted") {
  start();
  cluster.patch(service, R"({"spec": {"type": "NodePort",
      "ports": [{"name": "http-board", "port": 80, "targetPort": 6006, "nodePort": 30001}]}})"_json);
  cluster.patch(deployment, Json().with_path("spec.replicas", 0));
  CHECK(settle() == Requests{rewrite});
  cluster.remove(service);
  CHECK(settle().back() == "create Service/team/board");

  cluster.patch(key, R"({"metadata": {"finalizers": ["foregroundDeletion"]}})"_json);
  for (const Key& target : {key, service, deployment}) cluster.remove(target);
  CHECK(wait(1h).empty());
}

TEST_CASE_METHOD(BoardStory, "another owner's Deployment is named, and its pods get no Service") {
  cluster.put(deployment, with_ready(1));
  CHECK(wait(1h) == Requests{publish});
  CHECK_THAT(state(), Contains("Deployment board exists"));
  CHECK(status()["readyReplicas"] == 0);
  cluster.remove(deployment);
  start();
  CHECK(state() == "Available");
}

TEST_CASE_METHOD(BoardStory, "a take-over applies a logspath that upstream ignored, and nothing else") {
  inherit();
  label_it(R"({"ignored": "so-far"})");
  settings = settings.with("tensorboard-image", "other:1");
  CHECK(wait(1h).empty());
  restart();
  CHECK(wait(1h).empty());

  SECTION("at once") {
    restart();
    cluster.patch(key, with_logs("pvc://logs/run-2"));
  }
  SECTION("the rest comes with the next edit") { label_it(R"({"more": "now"})"); }
  SECTION("or the next repair") { cluster.patch(deployment, Json().with_path("spec.replicas", 0)); }
  CHECK(settle() == Requests{rewrite});
  CHECK(container()["image"] == "other:1");
  CHECK(pod().get("metadata.labels.ignored") == "so-far");
}

TEST_CASE_METHOD(BoardStory, "a new image follows the restart policy") {
  const bool waits = GENERATE(false, true);
  start();
  settings =
      settings.with("tensorboard-image", "other:1").with("restart-policy", waits ? "on-next-start" : "immediate");
  CHECK(settle().empty() == waits);
  cluster.patch(deployment, with_ready(0));
  settle();
  CHECK(container()["image"] == "other:1");
}

TEST_CASE_METHOD(BoardStory, "a pod that holds a ReadWriteOnce claim stops before the next one starts") {
  const bool single_node = GENERATE(false, true);
  const char* edit = GENERATE(R"({"spec": {"logspath": "pvc://logs"}})", R"({"metadata": {"labels": {"team": null}}})",
                              R"({"metadata": {"labels": {"team": "speech"}}})");
  hear(claim, Json::object({{"state", "bound"}, {"singleNode", single_node}}));
  label_it(R"({"team": "vision"})");
  start();
  CHECK_FALSE(cluster.get(deployment).get("spec.strategy"));
  cluster.patch(key, parse_json(edit));
  CHECK(settle() == Requests{rewrite});
  CHECK((cluster.get(deployment).get("spec.strategy") == R"({"type": "Recreate"})"_json) == single_node);
  restart();
  CHECK(settle().empty());
}

TEST_CASE_METHOD(BoardStory, "a webhook's rewriting of the pod is no reason to change the strategy") {
  cluster.mutate = [](const Key& written, const Json& object) {
    return written == deployment ? object.with_path("spec.template.spec.containers", R"([{"name": "mirrored"}])"_json)
                                 : object;
  };
  hear(claim, Json::object({{"state", "bound"}, {"singleNode", true}}));
  start();
  CHECK(wait(1h).empty());
  CHECK_FALSE(cluster.get(deployment).get("spec.strategy"));
}

}  // namespace
}  // namespace reckon::tensorboard::samples
