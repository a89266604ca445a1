// Whom the deletion of a claim reaches, as the journal tells it.
#include <algorithm>

#include "events/object.hpp"
#include "tests/e2e/rig/operator.hpp"
#include "tests/e2e/systems.hpp"
#include "tests/support/catch.hpp"

namespace reckon::rig {
namespace {

using namespace devworkspaces;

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

Names workspaces_that_decided(const Operator& reckon, std::int64_t after) {
  Names names;
  for (const std::string& object : reckon.deciders(after)) {
    if (const Key key(object); key.kind() == "DevWorkspace") names.emplace(key.name());
  }
  return names;
}

}  // namespace

TEST_CASE("deleting a claim wakes exactly the DevWorkspaces that use it", "[devworkspace]") {
  ControlPlane plane;  // Of its own, since the other tests count on these CRDs being absent.
  Client& client = plane.client();
  install_system(client, "devworkspaces", {"crds.yaml"});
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
