// Whom the deletion of a claim reaches, as the journal tells it.
#include <fmt/core.h>

#include <algorithm>

#include "events/object.hpp"
#include "events/yaml.hpp"
#include "tests/e2e/rig/operator.hpp"
#include "tests/support/catch.hpp"

namespace reckon::rig {
namespace {

using Names = std::set<std::string>;

constexpr const char* ns = "team";
constexpr const char* type_label = "controller.devfile.io/devworkspace_pvc_type";

// The claims "older" and "storage-fay" are from before claims were labelled.
constexpr const char* surroundings = R"(
{apiVersion: v1, kind: Namespace, metadata: {name: team}}
---
{apiVersion: controller.devfile.io/v1alpha1, kind: DevWorkspaceOperatorConfig,
 metadata: {name: devworkspace-operator-config, namespace: team}, config: {routing: {clusterHostSuffix: apps.test}}}
---
{apiVersion: controller.devfile.io/v1alpha1, kind: DevWorkspaceOperatorConfig,
 metadata: {name: newer, namespace: team}, config: {workspace: {pvcName: newer}}}
---
{apiVersion: controller.devfile.io/v1alpha1, kind: DevWorkspaceOperatorConfig,
 metadata: {name: older, namespace: team}, config: {workspace: {pvcName: older}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: older, namespace: team},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: storage-fay, namespace: team},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
)";

// Also gives the user "reckon" what deploy/ grants for this system, so that those grants are tested too.
void install_devworkspaces(Client& client) {
  const std::string crds = source_path("deploy/crds/devworkspaces/crds.yaml");
  for (const Json& crd : parse_yaml_documents(read_file(crds), crds).at(0)["items"].items()) {
    client.apply(crd);
    const Key all(crd.get("spec.names.kind").str(), "", "");
    eventually("the CRD is served", [&] { return client.send({.path = client.path(all)}).code == 200; });
  }
  const std::string path = source_path("deploy/components/devworkspaces/rbac.yaml");
  Items rules = client.get(Key("ClusterRole/rig-reckon"))["rules"].to_items();
  for (const Json& object : parse_yaml_documents(read_file(path), path)) {
    for (const Json& rule : object["rules"].items()) rules.push_back(rule);
  }
  client.patch(Key("ClusterRole/rig-reckon"), Json::object({{"rules", rules}}));
}

void add_workspace(Client& client, const std::string& name, const std::string& storage,
                   const std::string& config = {}) {
  const Json reference = config.empty() ? Json() : Json::object({{"name", config}, {"namespace", ns}});
  const Json attributes = Json::object(
      {{"controller.devfile.io/storage-type", storage}, {"controller.devfile.io/devworkspace-config", reference}});
  const Json annotations = Json::object({{"controller.devfile.io/devworkspace_id_override", name}});
  client.create(R"({"apiVersion": "workspace.devfile.io/v1alpha2", "kind": "DevWorkspace", "spec": {"started": true,
      "template": {"components": [{"name": "tools", "container": {"image": "example.com/tools:1"}}]}}})"_json
                    .with("metadata", Json::object({{"name", name}, {"namespace", ns}, {"annotations", annotations}}))
                    .with_path("spec.template.attributes", attributes));
}

void await_phase(Client& client, const Names& workspaces, const std::string& phase) {
  for (const std::string& name : workspaces) {
    eventually(fmt::format("{} is {}", name, phase), [&] {
      const Json status = client.get({"DevWorkspace", ns, name})["status"];
      if (status["phase"] != phase) throw TransientError(status.dump());
      return true;
    });
  }
}

Names workspaces_that_decided(const Operator& reckon, std::int64_t after) {
  Names names;
  for (const std::string& object : reckon.deciders(after)) {
    if (const Key key(object); key.kind() == "DevWorkspace") names.emplace(key.name());
  }
  return names;
}

// The pods that replace these find no node while the claim terminates, so they do not hold it.
void replace_pods(Client& client, const Names& workspaces) {
  for (const std::string& name : workspaces) {
    for (const Json& pod : client.list("Pod", ns, "controller.devfile.io/devworkspace_id=" + name))
      client.remove(key_of(pod));
  }
}

}  // namespace

TEST_CASE("deleting a claim wakes exactly the DevWorkspaces that use it", "[devworkspace]") {
  ControlPlane plane;  // Of its own, since the other tests count on these CRDs being absent.
  Client& client = plane.client();
  install_devworkspaces(client);
  client.apply_yaml(surroundings);
  const Operator reckon(plane, {.environment = {{"WATCH_NAMESPACE", ns}}});
  add_workspace(client, "ada", "per-user");
  add_workspace(client, "bob", "common");
  add_workspace(client, "cyd", "per-user", "newer");
  add_workspace(client, "dan", "per-user", "older");
  add_workspace(client, "eve", "per-workspace", "older");
  add_workspace(client, "fay", "per-workspace");
  add_workspace(client, "gus", "ephemeral", "newer");
  await_phase(client, {"ada", "bob", "cyd", "dan", "eve", "fay", "gus"}, "Running");

  struct Row {
    std::string claim;
    Json label;
    Names users;
  };
  for (const Row& row : {Row{"claim-devworkspace", "per-user", {"ada", "bob"}},
                         {"newer", "per-user", {"cyd"}},
                         {"older", {}, {"dan"}},
                         {"storage-eve", "per-workspace", {"eve"}},
                         {"storage-fay", {}, {"fay"}}}) {
    CAPTURE(row.claim);
    const Key claim("PersistentVolumeClaim", ns, row.claim);
    const Json before = client.get(claim);
    CHECK(label(before, type_label) == row.label);
    const std::int64_t seq = reckon.await_rest();
    client.remove(claim);
    if (row.claim.starts_with("storage-")) {
      await_phase(client, row.users, "Failed");
      eventually("the claim is gone", [&] { return !client.get(claim); });
    } else {
      await_phase(client, row.users, "Starting");
      replace_pods(client, row.users);
      await_phase(client, row.users, "Running");
      CHECK(object_uid(client.get(claim)) != object_uid(before));
      CHECK(label(client.get(claim), type_label) == "per-user");
    }
    reckon.await_rest();
    CHECK(workspaces_that_decided(reckon, seq) == row.users);
  }

  // This takes a live list and a deletion, which the grants must allow.
  client.remove({"DevWorkspace", ns, "cyd"});
  eventually("the last user and its claim are gone", [&] {
    return !client.get({"DevWorkspace", ns, "cyd"}) && !client.get({"PersistentVolumeClaim", ns, "newer"});
  });
  const std::vector<Request> requests = plane.requests();
  CHECK(std::none_of(requests.begin(), requests.end(), [](const Request& request) { return request.code == 403; }));
  CHECK(reckon.replay().status == 0);
}

}  // namespace reckon::rig
