// `reckon bench`, as a user runs it.
#include <atomic>
#include <csignal>
#include <filesystem>
#include <list>

#include "adapters/http/server.hpp"
#include "tests/e2e/steps.hpp"
#include "tests/e2e/systems.hpp"

namespace reckon::rig {
namespace {

class BenchRun {
 public:
  explicit BenchRun(const Arguments& flags)
      : process_(command(flags), {{"TMPDIR", temporary_.path()}}, output_ / "out", output_ / "errors") {}

  Process& process() { return process_; }
  bool has_files() const { return !std::filesystem::is_empty(temporary_.path()); }

  Json scenarios(int status) {
    const int found = process_.wait(10min);
    INFO(read_file(output_ / "errors"));
    REQUIRE(found == status);
    CHECK_FALSE(has_files());
    return parse_json(read_file(output_ / "out"))["scenarios"];
  }

 private:
  static Arguments command(Arguments flags) {
    flags.insert(flags.begin(), {reckon_binary(), "bench", "--json"});
    return flags;
  }

  Folder temporary_;
  Folder output_;
  Process process_;
};

Json figures_of(const Json& scenarios, std::string_view name) { return scenarios.find("name", name)["figures"]; }

TEST_CASE("each system's load reaches its right state, and its journal replays") {
  const std::map<std::string, std::string> scenarios{{"workspaces", "burst,churn,restart"},
                                                     {"devworkspace", "burst,churn,fan-out"},
                                                     {"tensorboard", "burst,claim-deletion,churn"},
                                                     {"tinkerbell", "burst,churn"}};
  std::map<std::string, BenchRun> runs;  // All at once, since they mostly wait for quiet.
  for (const auto& [system, names] : scenarios) {
    runs.emplace(system,
                 Arguments{"--system=" + system, "--scenario=" + names, "--count=8", "--rate=20", "--duration=1s"});
  }
  for (auto& [system, bench] : runs) {
    const std::string name = system;
    CAPTURE(name);
    const Json results = bench.scenarios(0);
    CHECK(figures_of(results, "burst")["latency_count"] == 8);
    CHECK(figures_of(results, "burst")["writes"].integer() >= 8);
    CHECK(figures_of(results, "churn")["edits"] == 20);
    CHECK(results.at(results.size() - 1).get("figures.replayed_decisions").integer() > 8);
    if (system == "workspaces") CHECK(figures_of(results, "restart")["restart_writes"] == 0);
    if (system == "devworkspace") CHECK(figures_of(results, "fan-out")["latency_count"].integer() > 0);
    if (system == "tensorboard") CHECK(figures_of(results, "claim-deletion")["claim_to_decisions_seconds"].real() > 0);
  }
}

TEST_CASE("the edits in a capture are a load of the same size") {
  const Folder folder;
  BenchRun recorded({"--system=tinkerbell", "--count=6", "--keep", folder / "kept"});
  const Json original = figures_of(recorded.scenarios(0), "burst");
  output_of({reckon_binary(), "export", folder / "kept/journal", "-o", folder / "capture.jsonl.zst"});

  const Json played =
      figures_of(BenchRun({"--from", folder / "capture.jsonl.zst", "--speed=10"}).scenarios(0), "capture");
  CHECK(played["objects"] == original["objects"]);
  CHECK(played["edits"] == 13);  // With a Hardware each, and the Template.
  CHECK(played["latency_count"] == 6);

  const Output other = run({reckon_binary(), "bench", "--from", folder / "capture.jsonl.zst", "--system=workspaces"});
  CHECK(other.status == 2);
  CHECK_THAT(other.err, Contains("only of tinkerbell"));
}

TEST_CASE("a capture's DevWorkspaces start with their imports, and nothing is downloaded again") {
  std::atomic<int> downloads = 0;
  const auto devfile = [&](const std::string& name) {
    return Route{
        "GET", "/devfiles/" + name, [&downloads, name](const ServedRequest& /*request*/) {
          ++downloads;
          return Reply{.body = "{schemaVersion: 2.2.0, components: [{name: " + name + ", container: {image: tools}}]}"};
        }};
  };
  const HttpServer registry(
      {.purpose = "devfiles", .address = "127.0.0.1:0", .routes = {devfile("go"), devfile("lint")}});
  ControlPlane plane;
  install_system(plane.client(), "devworkspaces", {"crds.yaml"});
  Operator reckon(plane);
  plane.client().apply_yaml(fmt::format(R"(
{{apiVersion: v1, kind: Namespace, metadata: {{name: team}}}}
---
apiVersion: workspace.devfile.io/v1alpha2
kind: DevWorkspaceTemplate
metadata: {{name: code, namespace: default, annotations: {{controller.devfile.io/allow-import-from: team}}}}
spec: {{components: [{{name: linter, plugin: {{uri: "http://ada:secret@127.0.0.1:{0}/devfiles/lint"}}}}]}}
---
apiVersion: workspace.devfile.io/v1alpha2
kind: DevWorkspace
metadata: {{name: ada, namespace: team}}
spec:
  started: true
  routingClass: cluster
  contributions: [{{name: editor, kubernetes: {{name: code, namespace: default}}}}]
  template:
    parent: {{id: go, registryUrl: "http://127.0.0.1:{0}", components: [{{name: go, container: {{memoryLimit: 1Gi}}}}]}}
)",
                                        registry.port()));
  devworkspaces::await_phase(plane.client(), {"ada"}, "Running");
  reckon.await_rest(6s);
  reckon.stop();
  REQUIRE(downloads.exchange(0) == 2);

  const Json played = BenchRun({"--from", reckon.data_dir(), "--speed=10"}).scenarios(0).at(0);
  CHECK(played.get("figures.objects") == 1);
  CHECK_THAT(played.dump(), !Contains("Any state counts"));
  CHECK(downloads == 0);
}

TEST_CASE("an interrupted load does not count and leaves no file, and one that cannot fit never begins") {
  BenchRun bench({"--scenario=churn", "--count=1", "--rate=1", "--duration=1h"});
  eventually("it has begun", [&] { return bench.has_files(); });
  bench.process().signal(SIGINT);
  CHECK(bench.scenarios(1).at(0).get("verdict.failure") == "interrupted");

  const Output huge = run({reckon_binary(), "bench", "--count=100000000000"});
  CHECK(huge.status == 2);
  CHECK_THAT(huge.err, Contains("memory"));
}

// On request, since it needs a control plane of its own.
TEST_CASE("a real API server takes every system's load", "[.]") {
  ControlPlane plane;
  install_system(plane.client(), "devworkspaces", {"crds.yaml"});
  install_system(plane.client(), "tensorboards", {"crd.yaml"});
  install_system(plane.client(), "tinkerbell", {"hardware.yaml", "workflows.yaml"});
  const Operator reckon(plane);
  const std::string kubeconfig = plane.kubeconfig("admin");
  std::list<BenchRun> runs;
  for (const auto& [system, names] : {std::pair{"workspaces", "burst,claim-deletion,churn,fan-out"},
                                      {"devworkspace", "burst,churn,fan-out"},
                                      {"tensorboard", "burst,claim-deletion,churn"},
                                      {"tinkerbell", "burst,churn"}}) {
    runs.emplace_back(Arguments{"--cluster", "--context=rig", "--kubeconfig", kubeconfig, "--system", system,
                                "--scenario", names, "--count=4", "--rate=5", "--duration=2s", "--timeout=1m"});
  }
  for (BenchRun& bench : runs) CHECK(figures_of(bench.scenarios(0), "burst")["latency_count"] == 4);
}

}  // namespace
}  // namespace reckon::rig
