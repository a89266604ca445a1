#include "tests/e2e/rig/sandbox.hpp"

#include <algorithm>
#include <cstdio>

#include "events/object.hpp"

namespace reckon::rig {
namespace {

constexpr const char* kind_text = R"({
  "apiVersion": "kubeflow.org/v1beta1", "kind": "WorkspaceKind",
  "spec": {
    "spawner": {"displayName": "Test", "description": "A small kind.",
                "icon": {"url": "https://example.com/icon.svg"}, "logo": {"url": "https://example.com/logo.svg"}},
    "podTemplate": {
      "volumeMounts": {"home": "/home/user"},
      "ports": [{"id": "web", "protocol": "HTTP", "defaultDisplayName": "Web"}],
      "options": {
        "imageConfig": {"spawner": {"default": "one"}, "values": [
          {"id": "one", "spawner": {"displayName": "One"},
           "spec": {"image": "example.com/notebook:1", "ports": [{"id": "web", "port": 8888}]}},
          {"id": "two", "spawner": {"displayName": "Two"},
           "spec": {"image": "example.com/notebook:2", "ports": [{"id": "web", "port": 8888}]}}]},
        "podConfig": {"spawner": {"default": "small"}, "values": [
          {"id": "small", "spawner": {"displayName": "Small"},
           "spec": {"resources": {"requests": {"cpu": "100m"}}}}]}}}}})";

constexpr const char* claim_text = R"({
  "apiVersion": "v1", "kind": "PersistentVolumeClaim",
  "spec": {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}})";

constexpr const char* workspace_text = R"({
  "apiVersion": "kubeflow.org/v1beta1", "kind": "Workspace",
  "spec": {"podTemplate": {"volumes": {}, "options": {"imageConfig": "one", "podConfig": "small"}}}})";

Json named(const char* text, const std::string& ns, const std::string& name) {
  return parse_json(text).with("metadata", Json::object({{"namespace", Json(ns).unless_empty()}, {"name", name}}));
}

std::string create_namespace(Client& client) {
  const Json wanted = parse_json(R"({"apiVersion": "v1", "kind": "Namespace", "metadata": {"generateName": "test-"}})");
  const Json created = client.create(wanted);
  return std::string(object_name(created));
}

// No operator is left to remove finalizers.
void purge(Client& client, std::string_view kind, std::string_view ns) {
  client.call("DELETE", client.path({kind, ns, ""}));
  for (const Json& object : client.list(kind, ns)) {
    client.patch(key_of(object), parse_json(R"({"metadata": {"finalizers": null}})"));
  }
}

}  // namespace

ControlPlane& shared_plane() {
  static ControlPlane plane(ControlPlane::Jobs::run);
  return plane;
}

Json await_state(Client& client, const Key& workspace, const std::string& state) {
  Json found;
  eventually(workspace.text() + " is " + state, [&] {
    found = client.get(workspace);
    if (found.get("status.state") != state) throw TransientError("its status is " + found["status"].dump());
    return true;
  });
  return found;
}

Sandbox::Sandbox(ControlPlane& on) : plane(on), client(on.client()), ns(create_namespace(client)) {}

Sandbox::~Sandbox() {
  try {
    eventually(ns + " is cleared", [this] {
      purge(client, "Workspace", ns);
      purge(client, "WorkspaceKind", "");
      return true;
    });
    client.remove({"Namespace", "", ns});
  } catch (const RigError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
}

Json Sandbox::kind() const { return named(kind_text, "", ns); }

Json Sandbox::claim(const std::string& name) const { return named(claim_text, ns, name); }

Json Sandbox::workspace(const std::string& name, const std::string& home) const {
  const Json plain = named(workspace_text, ns, name).with_path("spec.kind", ns);
  return home.empty() ? plain : plain.with_path("spec.podTemplate.volumes.home", home);
}

Json Sandbox::await_state(const std::string& workspace, const std::string& state) {
  return rig::await_state(client, key("Workspace", workspace), state);
}

void Sandbox::await_all(std::size_t count, const std::string& state) {
  eventually(std::to_string(count) + " Workspaces are " + state, [&] {
    const Items all = client.list("Workspace", ns);
    const auto other =
        std::find_if(all.begin(), all.end(), [&](const Json& each) { return each.get("status.state") != state; });
    if (other != all.end())
      throw TransientError(key_of(*other).text() + " has the status " + (*other)["status"].dump());
    return all.size() == count;
  });
}

Items Sandbox::children(std::string_view kind, const std::string& workspace) {
  return client.list(kind, ns, "notebooks.kubeflow.org/workspace-name=" + workspace);
}

}  // namespace reckon::rig
