// The rig and the CRDs, with no operator: what the other end-to-end tests take for granted.
#include <csignal>

#include "tests/e2e/rig/sandbox.hpp"
#include "tests/support/catch.hpp"

namespace reckon::rig {

TEST_CASE("a child's output and the way it ended are reported", "[rig]") {
  const Output output = run({"sh", "-c", "echo $GREETING; echo trouble >&2; exit 3"}, {{"GREETING", "hello"}});
  CHECK(output.status == 3);
  CHECK(output.out == "hello\n");
  CHECK(output.err == "trouble\n");

  const Folder folder;
  Process sleeper({"sleep", "600"}, {}, folder / "log");
  CHECK_FALSE(sleeper.exit_status());
  sleeper.signal(SIGKILL);
  CHECK(sleeper.wait() == 128 + SIGKILL);
  CHECK_THROWS_WITH(run({"no-such-program"}), Contains("./dev setup"));
}

TEST_CASE("a sanitizer's report is noticed even if the child succeeds, and only once", "[rig]") {
  const int before = sanitizer_findings();
  const Folder folder;
  Process({"sh", "-c", "echo 'SUMMARY: PretendSanitizer: a test of the rig' >&2"}, {}, folder / "log").wait();
  Process({"true"}, {}, folder / "log").wait();
  CHECK(sanitizer_findings().exchange(before) == before + 1);
}

TEST_CASE("a wait that fails says what it waited for and what it saw last", "[rig]") {
  const auto never = []() -> bool { throw TransientError("it is red"); };
  CHECK_THROWS_WITH(eventually("it is green", never, 0s), Contains("until it is green: it is red"));
}

TEST_CASE("the stand-in node runs a pod once its claim exists, also after the API server was away", "[rig]") {
  Sandbox box;
  const Json pod = R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "user"}, "spec": {
      "containers": [{"name": "main", "image": "example.com/main"}],
      "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}})"_json;
  const Key key = box.key("Pod", "user");
  eventually("the pod is accepted",
             [&] { return !box.client.apply(pod.with_path("metadata.namespace", box.ns)).empty(); });
  eventually("it is unschedulable",
             [&] { return box.client.get(key).get("status.conditions").at(0)["reason"] == "Unschedulable"; });

  const std::string old_version = box.client.get(key).get("metadata.resourceVersion").string();
  box.client.apply(box.claim("other"));
  box.plane.compact();
  const std::string watch = box.client.path(box.key("Pod", "")) + "?watch=true&timeoutSeconds=60&resourceVersion=";
  eventually("the old version has expired",
             [&] { return box.client.call("GET", watch + old_version).get("object.code") == 410; });

  box.client.apply(box.claim("data"));
  eventually("it runs", [&] { return box.client.get(key).get("status.phase") == "Running"; });
  CHECK_FALSE(box.client.get(key).get("status.podIP"));
  eventually("the claim is bound",
             [&] { return box.client.get(box.key("PersistentVolumeClaim", "data")).get("status.phase") == "Bound"; });
  box.client.remove(key);
  eventually("it is gone", [&] { return !box.client.get(key); });
}

TEST_CASE("the user reckon has only the deployment's permissions, and its requests are listed", "[rig]") {
  Sandbox box;
  Client client(box.plane.config("reckon"));
  const ControlPlane::Mark mark = box.plane.mark();
  CHECK(client.list("Pod", box.ns).empty());
  CHECK_THROWS_WITH(client.remove(box.key("Secret", "precious")), Contains("403"));
  eventually("both are in the audit log", [&] { return box.plane.requests(mark).size() >= 2; });
  CHECK(describe(box.plane.writes(mark)) == "delete secrets " + box.ns + "/precious: 403\n");
}

TEST_CASE("the CRDs fill in defaults and refuse what breaks their rules", "[rig][crds]") {
  Sandbox box;
  const Json workspace = box.client.apply(box.workspace("ada"));
  CHECK(workspace.get("spec.paused") == false);
  CHECK_FALSE(workspace.get("spec.deferUpdates"));
  CHECK_THROWS_WITH(box.client.apply(box.workspace("ada").with_path("spec.kind", "other")), Contains("cannot change"));

  const auto filter = [](const std::string& match, const std::string& effect) {
    return R"([{"scope": "POD_CONFIG", "match": [)" + match + R"(], "effect": )" + effect + "}]";
  };
  const std::string one = R"({"matchNamespace": {"selector": {}}})";
  const std::string two = R"({"matchNamespace": {"selector": {}}, "matchPodConfig": {"selector": {}}})";
  const std::string deny = R"({"api": {"deny": true, "denyMessage": {"text": "no"}}})";
  box.client.apply(box.kind().with_path("spec.filterRules", parse_json(filter(one, deny))));

  struct Flaw {
    std::string path, value, message;
  };
  const std::vector<Flaw> flaws = {
      {"spawner.icon.configMap", R"({"namespace": "a", "name": "b", "key": "c", "mediaType": "image/svg+xml"})",
       "url or configMap"},
      {"podTemplate.volumeMounts.home", R"("/elsewhere")", "home path cannot change"},
      {"podTemplate.activityProbe", "{}", "podExec or jupyter"},
      {"podTemplate.activityProbe", R"({"podExec": {"script": "x"}, "probeIntervalSeconds": 9})", "exceeds"},
      {"podTemplate.activityProbe", R"({"jupyter": {"lastActivity": false, "portId": "web"}})", "needs lastActivity"},
      {"activityRules", R"([{"config": {"secondsSinceActive": 60}, "effect": {}}])", "give pauseWorkspace"},
      {"filterRules", filter("{}", deny), "just one of"},
      {"filterRules", filter(two, deny), "just one of"},
      {"filterRules", filter(one, "{}"), "ui or api"},
      {"filterRules", filter(one, R"({"api": {"denyMessage": {"text": "no"}}})"), "needs deny"},
  };
  for (const Flaw& flaw : flaws) {
    CAPTURE(flaw.path, flaw.value);
    CHECK_THROWS_WITH(box.client.apply(box.kind().with_path("spec." + flaw.path, parse_json(flaw.value))),
                      Contains(flaw.message));
  }
}

}  // namespace reckon::rig
