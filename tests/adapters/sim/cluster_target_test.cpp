// The target for real clusters, against the in-memory one. tests/e2e/bench_cluster_test.cpp has it on Kubernetes.
#include "adapters/kube/live_api.hpp"
#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/load/targets/authorship.hpp"
#include "adapters/sim/load/targets/sweeper.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "tests/adapters/sim/served_cluster.hpp"
#include "tests/support/catch.hpp"

namespace reckon::load {
namespace {

using sim::bare_object;

Json namespace_of_run(std::string_view name, const Json& run) {
  return bare_object("Namespace", "", name).with_path("metadata.labels", Json().with(run_label, run));
}

struct Site : sim::ServedCluster {
  Site() {
    controllers.on_pending = [this] { loop.after(0s, [this] { controllers.settle(); }); };
    server.create(namespace_of_run("theirs", {}), "test");
    server.create(namespace_of_run("reckon-bench-other-0", "other"), "test");
  }

  void start(const std::vector<std::string>& kinds) {
    bool ready = false;
    target->start(kinds,
                  {[this](const Sighting& sighting) { sightings.push_back(sighting); },
                   [this](const std::string& why) { failure = why; }},
                  [&] { ready = true; });
    until([&] { return ready || !failure.empty(); });
  }

  int send(Edit::Verb verb, const Json& object) {
    int code = -1;
    target->send({verb, sim::key_of(object), object}, [&](const Receipt& receipt) { code = receipt.code; });
    until([&] { return code >= 0; });
    return code;
  }

  ClusterTarget::Swept sweep(const std::string& run, Duration patience) {
    Telemetry telemetry;
    Credentials credentials(loop, load_cluster_config(kubeconfig()));
    LiveApi api(loop, credentials, telemetry);
    std::optional<ClusterTarget::Swept> swept;
    const Sweeper sweeper(loop, api, run, {swept_kinds.begin(), swept_kinds.end()}, patience,
                          [&](const ClusterTarget::Swept& outcome) { swept = outcome; });
    until([&] { return swept.has_value(); });
    return swept.value_or(ClusterTarget::Swept());
  }

  bool has(std::string_view ns) const {
    const Json found = server.get({"Namespace", "", ns});
    return found && !is_terminating(found);
  }

  sim::Controllers controllers{server};
  std::vector<Sighting> sightings;
  std::string failure;
  std::unique_ptr<ClusterTarget> target = cluster_target(loop, {kubeconfig(), "bench", "mine"});
};

}  // namespace

TEST_CASE("on a real cluster, a run touches, sees and removes only its own") {
  using enum Edit::Verb;
  Site site;
  site.start({"ConfigMap"});
  CHECK(site.send(create, namespace_of_run("unlabelled", {})) == 403);
  CHECK(site.send(create, namespace_of_run("theirs", "mine")) == 409);
  CHECK(site.send(create, namespace_of_run("theirs", "mine")) == 409);
  CHECK(site.send(create, bare_object("ConfigMap", "theirs", "a")) == 403);
  CHECK(site.send(patch, namespace_of_run("theirs", "mine")) == 403);
  CHECK(site.send(remove, namespace_of_run("theirs", "mine")) == 403);
  CHECK(site.send(create, namespace_of_run("reckon-bench-mine-0", "mine")) == 201);
  site.server.create(bare_object("ConfigMap", "theirs", "b"), "controller");
  CHECK(site.send(create, bare_object("ConfigMap", "reckon-bench-mine-0", "given")) == 201);
  site.server.create(bare_object("ConfigMap", "reckon-bench-mine-0", "child"), "controller");
  site.until([&] { return site.sightings.size() == 2; });
  CHECK(site.sightings[0].key.text() == "ConfigMap/reckon-bench-mine-0/given");
  CHECK_FALSE(site.sightings[0].by_controller);
  CHECK(site.sightings[1].by_controller);

  std::optional<ClusterTarget::Swept> swept;
  site.target->send({create, {"Namespace", "", "reckon-bench-mine-1"}, namespace_of_run("reckon-bench-mine-1", "mine")},
                    [](const Receipt&) {});
  site.target->clean_up([&](const ClusterTarget::Swept& outcome) { swept = outcome; });
  site.until([&] { return swept.has_value(); });
  const ClusterTarget::Swept outcome = swept.value_or(ClusterTarget::Swept());
  CHECK(outcome.removed == std::vector{Key("Namespace/reckon-bench-mine-0")});
  CHECK(outcome.problems.empty());
  CHECK((site.has("theirs") && site.has("reckon-bench-other-0") && !site.has("reckon-bench-mine-1")));
}

TEST_CASE("a sweep of every run spares what has no label, and says what will not go") {
  Site site;
  site.server.create(
      namespace_of_run("reckon-bench-mine-2", "mine").with_path("metadata.finalizers", Json::array({"a.io/b"})),
      "test");
  site.server.create(namespace_of_run("a-copy", "other"), "test");
  const ClusterTarget::Swept swept = site.sweep("", 2s);
  CHECK(swept.removed == std::vector{Key("Namespace/reckon-bench-other-0")});
  REQUIRE(swept.problems.size() == 1);
  CHECK_THAT(swept.problems[0],
             Catch::StartsWith("Namespace/reckon-bench-mine-2 is left") && Catch::Contains("a.io/b"));
  CHECK((site.has("theirs") && site.has("a-copy")));
}

TEST_CASE("a missing CRD is named before any load is sent") {
  Site site;
  site.server.set_served("kubeflow.org", false);
  site.start({"ConfigMap", "Workspace"});
  CHECK_THAT(site.failure, Catch::Contains("workspaces") && Catch::Contains("CRD"));
  CHECK(site.sweep("mine", 1min).problems.empty());
}

TEST_CASE("a change is the controller's if it is neither the driver's nor Kubernetes' own") {
  struct Case {
    const char* kind;
    bool made_by_driver;
    const char* change;
    const char* manager;
    bool expected;
  };
  const Case given = GENERATE(values<Case>({
      {"Workspace", true, R"({"status": {"state": "Running"}})", "reckon-bench", true},
      {"Workspace", true, R"({"metadata": {"finalizers": ["a"]}})", "manager", true},
      {"Workspace", true, R"({"spec": {"paused": true}})", "reckon-bench", false},
      {"Workspace", true, R"({"metadata": {"deletionTimestamp": "now"}})", "manager", false},
      {"StatefulSet", false, R"({"spec": {"replicas": 0}})", "manager", true},
      {"StatefulSet", false, R"({"status": {"replicas": 1}})", "manager", false},
      {"Deployment", false, R"({"metadata": {"annotations": {"revision": "2"}}})", "manager", false},
      {"PersistentVolumeClaim", true, R"({"spec": {"volumeName": "v"}})", "kube-controller-manager", false},
      {"Pod", false, R"({"spec": {"nodeName": "n"}})", "a-scheduler", false},
  }));
  CAPTURE(given.kind, given.change);
  const Json before = bare_object(given.kind, "ns", "a");
  CHECK(is_controllers({*sim::find_type(given.kind), given.made_by_driver, before,
                        apply_merge_patch(before, parse_json(given.change)), Json().with("manager", given.manager)}) ==
        given.expected);
}

}  // namespace reckon::load
