#include "actors/devfile/metadata.hpp"

#include <fmt/core.h>

#include "actors/devfile/environment.hpp"
#include "actors/devfile/flatten/contributions.hpp"
#include "actors/devfile/flatten/flatten.hpp"
#include "events/yaml_text.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view volume_name = "workspace-metadata";
constexpr std::string_view directory = "/devworkspace-metadata";
constexpr std::string_view flattened_file = "flattened.devworkspace.yaml";
constexpr std::string_view original_file = "original.devworkspace.yaml";

Json with_urls(const Json& component, const Json& exposed) {
  Items endpoints = component.get("container.endpoints").to_items();
  if (endpoints.empty()) return component;
  for (Json& endpoint : endpoints) {
    if (const Json found = exposed.find("name", endpoint["name"].str())) {
      endpoint =
          endpoint.with("attributes", endpoint["attributes"].with("controller.devfile.io/endpoint-url", found["url"]));
    }
  }
  return component.with_path("container.endpoints", endpoints);
}

}  // namespace

Json metadata_files(const Json& workspace, const Json& devfile, const Json& exposed_endpoints) {
  Items components = devfile["components"].to_items();
  for (Json& component : components) component = with_urls(component, exposed_endpoints[component["name"].str()]);
  return Json::object({{flattened_file, to_yaml(devfile.with("components", Json(components).unless_empty()))},
                       {original_file, to_yaml(workspace.get("spec.template").or_else(Json::object()))}});
}

bool shows_imports(const Json& files) {
  const std::string_view text = files[flattened_file].str();
  return text.find(imported_by_attribute) != std::string_view::npos ||
         text.find(merged_contributions_attribute) != std::string_view::npos;
}

void mount_metadata(PodParts& parts, std::string_view config_map_name) {
  static const Items variables{
      variable("DEVWORKSPACE_METADATA", directory),
      variable("DEVWORKSPACE_FLATTENED_DEVFILE", fmt::format("{}/{}", directory, flattened_file)),
      variable("DEVWORKSPACE_ORIGINAL_DEVFILE", fmt::format("{}/{}", directory, original_file))};
  parts.volumes.push_back(Json::object(
      {{"name", volume_name},
       {"configMap", Json::object({{"name", config_map_name}, {"optional", true}, {"defaultMode", 0644}})}}));
  parts.volume_mounts.push_back(Json::object({{"name", volume_name}, {"readOnly", true}, {"mountPath", directory}}));
  for (Items* containers : {&parts.containers, &parts.init_containers}) {
    for (Json& container : *containers) {
      container = container.with("env", joined(container["env"].to_items(), variables));
    }
  }
}

}  // namespace reckon::devworkspace
