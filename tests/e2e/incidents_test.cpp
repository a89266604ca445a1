// The incidents of docs/incidents.md. Run these with --success to see what that page quotes.
#include "tests/e2e/steps.hpp"
#include "tests/e2e/systems.hpp"

namespace reckon::rig {
namespace {

using Lines = std::vector<std::string>;

void patch_as(Client& client, const std::string& manager, const Key& key, const Json& patch,
              std::string_view subresource = {}) {
  client.call("PATCH", client.path(key, subresource) + "?fieldManager=" + manager, patch,
              "application/merge-patch+json");
}

// Asks once the journal has caught up with the cluster, which it has when it shows that state.
Json why(const Operator& reckon, const Arguments& question, const std::string& state) {
  Arguments command{reckon_binary(), "why", reckon.data_dir()};
  command.insert(command.end(), question.begin(), question.end());
  reckon.await_rest(1s);
  UNSCOPED_INFO(output_of(command));
  command.emplace_back("--json");
  Json answer;
  eventually("the journal shows the state " + state, [&] {
    answer = parse_json(output_of(command));
    return answer.get("standing.state") == state;
  });
  return answer;
}

// Others may come between these: the cluster's controllers do not always act in the same order.
void check_chain(const Json& answer, const Lines& wanted) {
  Lines told;
  auto next = wanted.begin();
  for (const Json& step : answer["chain"].items()) {
    told.push_back(step["text"].string());
    if (next != wanted.end() && told.back().starts_with(*next)) ++next;
  }
  CAPTURE(told);
  CHECK(Lines(next, wanted.end()) == Lines());
  CHECK_THAT(told.at(0), Catch::StartsWith(wanted.front()));
  CHECK_FALSE(answer["gap"]);
}

constexpr const char* shared_storage = R"(
{apiVersion: v1, kind: Namespace, metadata: {name: team}}
---
{apiVersion: controller.devfile.io/v1alpha1, kind: DevWorkspaceOperatorConfig,
 metadata: {name: devworkspace-operator-config, namespace: team}, config: {routing: {clusterHostSuffix: apps.test}}}
)";

constexpr const char* slow_install = R"(
{apiVersion: v1, kind: Namespace, metadata: {name: metal}}
---
apiVersion: tinkerbell.org/v1alpha1
kind: Template
metadata: {name: install, namespace: metal}
spec:
  data: |
    name: install
    global_timeout: 3
    tasks:
      - {name: os, worker: node1, actions: [{name: write-image, image: example.com/image2disk, timeout: 900}]}
---
{apiVersion: tinkerbell.org/v1alpha1, kind: Hardware, metadata: {name: node1, namespace: metal}, spec: {}}
---
{apiVersion: tinkerbell.org/v1alpha1, kind: Workflow, metadata: {name: install-node1, namespace: metal},
 spec: {templateRef: install, hardwareRef: node1}}
)";

}  // namespace

TEST_CASE("why traces a restarted notebook to the edit of its WorkspaceKind", "[incident]") {
  Sandbox box;
  const Operator reckon(box.plane);
  box.client.apply(box.kind());
  box.client.apply(box.workspace("ada"));
  await_running(box, "ada", image_one);

  const std::string_view path = "spec.podTemplate.options.imageConfig.values";
  Items images = box.kind().get(path).to_items();
  images.front() = images.front().with_path("spec.image", "example.com/notebook:1.1");
  patch_as(box.client, "kubectl-edit", Key("WorkspaceKind", "", box.ns), Json().with_path(path, images));
  await_running(box, "ada", "example.com/notebook:1.1");

  const Json answer = why(reckon, {"workspace", "ada", "-n", box.ns}, "Running");
  CHECK(answer["headline"] == "The pod of Workspace ada was replaced");
  check_chain(answer,
              {"kubectl-edit changed WorkspaceKind", "reckon told the users of WorkspaceKind",
               "reckon decided on Workspace ada", "reckon updated StatefulSet", "kube-controller-manager created Pod"});
  CHECK(answer["chain"].find("kind", "write")["changes"] == R"([{"path": "spec.template.spec.containers[main].image",
      "before": "example.com/notebook:1", "after": "example.com/notebook:1.1"}])"_json);
  const std::string pod(object_name(box.children("Pod", "ada").at(0)));
  CHECK(why(reckon, {"pod/" + pod}, "Running")["chain"] == answer["chain"]);
}

TEST_CASE("why traces a waiting DevWorkspace to the deletion of its shared claim", "[incident]") {
  using namespace devworkspaces;
  ControlPlane plane;  // Of its own, since the other tests count on these CRDs being absent.
  Client& client = plane.client();
  install_system(client, "devworkspaces", {"crds.yaml"});
  client.apply_yaml(shared_storage);
  const Operator reckon(plane, {.environment = {{"WATCH_NAMESPACE", ns}}});
  for (const char* name : {"ada", "bob"}) add_workspace(client, name, "per-user");
  await_phase(client, {"ada", "bob"}, "Running");

  client.remove({"PersistentVolumeClaim", ns, "claim-devworkspace"});
  await_phase(client, {"ada", "bob"}, "Starting");
  const Json waiting = why(reckon, {"dw/ada"}, "Starting");
  check_chain(waiting, {"somebody deleted PersistentVolumeClaim claim-devworkspace",
                        "reckon told the users of PersistentVolumeClaim claim-devworkspace that it is terminating",
                        "reckon decided on DevWorkspace ada"});
  CHECK_THAT(waiting.get("standing.waitsFor").dump(), Contains("claim-devworkspace has been terminating since"));

  replace_pods(client, {"ada", "bob"});
  await_phase(client, {"ada", "bob"}, "Running");
  check_chain(why(reckon, {"pvc/claim-devworkspace"}, "Bound"),
              {"somebody deleted PersistentVolumeClaim claim-devworkspace",
               "reckon created PersistentVolumeClaim claim-devworkspace"});
}

TEST_CASE("why traces a Workflow's timeout to the action that started its clock", "[incident]") {
  ControlPlane plane;
  Client& client = plane.client();
  install_system(client, "tinkerbell", {"hardware.yaml", "workflows.yaml"});
  const Operator reckon(plane);
  client.apply_yaml(slow_install);
  const Key workflow("Workflow/metal/install-node1");
  const auto await_state = [&](const std::string& state) {
    eventually("the Workflow is " + state, [&] { return client.get(workflow).get("status.state") == state; });
  };
  await_state("PENDING");
  reckon.await_rest(1s);

  // What Tinkerbell's server writes when the agent begins. It never hears of it again.
  const Json task = client.get(workflow).get("status.tasks").at(0);
  const Json action = task["actions"].at(0).with("state", "RUNNING").with("executionStart", "2026-01-01T00:00:00Z");
  const Json status =
      Json::object({{"state", "RUNNING"},
                    {"tasks", Json::array({task.with("actions", Json::array({action}))})},
                    {"currentState", Json::object({{"state", "RUNNING"}, {"actionName", action["name"]}})}});
  patch_as(client, "tink-server", workflow, Json::object({{"status", status}}), "status");
  await_state("TIMEOUT");

  const Json answer = why(reckon, {"wf", "install-node1"}, "TIMEOUT");
  CHECK(answer["headline"] ==
        "Workflow install-node1 went from RUNNING to TIMEOUT: its action write-image was last reported as RUNNING");
  check_chain(answer, {"tink-server updated the status of Workflow install-node1",
                       "reckon decided on Workflow install-node1: its first action has started",
                       "reckon decided on Workflow install-node1: its global timeout has passed",
                       "reckon updated the status of Workflow install-node1"});
}

}  // namespace reckon::rig
