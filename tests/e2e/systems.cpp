#include "tests/e2e/systems.hpp"

#include <fmt/core.h>

#include "events/yaml.hpp"
#include "tests/e2e/rig/files.hpp"

namespace reckon::rig {
namespace {

Items objects_in(const std::string& relative_path) {
  const std::string path = source_path(relative_path);
  Items objects;
  for (const Json& document : parse_yaml_documents(read_file(path), path)) {
    for (const Json& object : document["items"].or_else(Json::array({document})).items()) objects.push_back(object);
  }
  return objects;
}

}  // namespace

void install_system(Client& client, const std::string& system, const std::vector<std::string>& crd_files) {
  for (const std::string& file : crd_files) {
    for (const Json& crd : objects_in(fmt::format("deploy/crds/{}/{}", system, file))) {
      client.apply(crd);
      const std::string path =
          fmt::format("/apis/{}/{}/{}", crd.get("spec.group").str(), crd.get("spec.versions").at(0)["name"].str(),
                      crd.get("spec.names.plural").str());
      eventually("the CRD is served", [&] { return client.send({.path = path}).code == 200; });
    }
  }
  Items rules = client.get(Key("ClusterRole/rig-reckon"))["rules"].to_items();
  for (const Json& object : objects_in(fmt::format("deploy/components/{}/rbac.yaml", system))) {
    for (const Json& rule : object["rules"].items()) rules.push_back(rule);
  }
  client.patch(Key("ClusterRole/rig-reckon"), Json::object({{"rules", rules}}));
}

namespace devworkspaces {

void add_workspace(Client& client, const std::string& name, const std::string& storage, const std::string& config) {
  const Json reference = config.empty() ? Json() : Json::object({{"name", config}, {"namespace", ns}});
  const Json attributes = Json::object(
      {{"controller.devfile.io/storage-type", storage}, {"controller.devfile.io/devworkspace-config", reference}});
  const Json annotations = Json::object({{"controller.devfile.io/devworkspace_id_override", name}});
  client.create(
      parse_json(R"({"apiVersion": "workspace.devfile.io/v1alpha2", "kind": "DevWorkspace", "spec": {"started": true,
      "template": {"components": [{"name": "tools", "container": {"image": "example.com/tools:1"}}]}}})")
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

void replace_pods(Client& client, const Names& workspaces) {
  for (const std::string& name : workspaces) {
    for (const Json& pod : client.list("Pod", ns, "controller.devfile.io/devworkspace_id=" + name))
      client.remove(key_of(pod));
  }
}

}  // namespace devworkspaces
}  // namespace reckon::rig
