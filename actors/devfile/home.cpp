#include "actors/devfile/home.hpp"

#include <fmt/core.h>

#include "actors/devfile/environment.hpp"
#include "actors/devfile/scripts.hpp"
#include "actors/devfile/vocabulary.hpp"

namespace reckon::devworkspace {
namespace {

Json appended(const Json& list, const Json& item) { return joined(list.to_items(), {item}); }

bool needs_home(const Json& devfile, const Json& config) {
  bool has_container = false;
  for (const Json& component : devfile["components"].items()) {
    if (component.get("container.volumeMounts").find("path", home_directory)) return false;
    has_container = has_container || component["container"];
  }
  const bool is_ephemeral = devfile["attributes"][storage_type_attribute] == "ephemeral";
  return has_container && (!is_ephemeral || config.get("workspace.initContainers").find("name", home_init_name));
}

// That of the first container that is not from a plugin or an editor, since it has the user's tools.
Json main_image(const Json& devfile) {
  for (const Json& component : devfile["components"].items()) {
    const std::string_view source = component["attributes"][imported_by_attribute].str();
    if (component["container"] && (source.empty() || source == "parent")) return component.get("container.image");
  }
  return {};
}

std::string find_obstacle(const Json& devfile, bool with_init) {
  const auto taken = [](std::string_view name) { return fmt::format("the devfile uses the name {} itself", name); };
  if (devfile["components"].find("name", home_volume)) return taken(home_volume);
  if (!with_init) return {};
  if (devfile["components"].find("name", home_init_name) || devfile["commands"].find("id", home_init_name) ||
      devfile.get("events.preStart").contains(home_init_name)) {
    return taken(home_init_name);
  }
  return main_image(devfile).empty() ? "the devfile has no container of its own, whose image could fill it" : "";
}

Json with_init_component(const Json& devfile) {
  const Json container = Json::object({{"image", main_image(devfile)},
                                       {"command", Json::array({"/bin/sh", "-c"})},
                                       {"args", Json::array({home_script()})}});
  const Json component = Json::object({{"name", home_init_name}, {"container", container}});
  const Json command = Json::object({{"id", home_init_name}}).with_path("apply.component", home_init_name);
  return devfile.with("components", appended(devfile["components"], component))
      .with("commands", appended(devfile["commands"], command))
      .with_path("events.preStart", appended(devfile.get("events.preStart"), home_init_name));
}

Json with_volume(const Json& devfile) {
  const Json mount = Json::object({{"name", home_volume}, {"path", home_directory}});
  Items components = devfile["components"].to_items();
  for (Json& component : components) {
    if (!component["container"]) continue;
    component = component.with_path("container.volumeMounts", appended(component.get("container.volumeMounts"), mount));
  }
  components.push_back(Json::object({{"name", home_volume}, {"volume", Json::object()}}));
  return devfile.with("components", components);
}

}  // namespace

bool initializes_home(const Json& config) {
  return persists_home(config) && !config.get("workspace.persistUserHome.disableInitContainer").boolean();
}

std::string add_persistent_home(Json& devfile, const Json& config) {
  if (!persists_home(config) || !needs_home(devfile, config)) return {};
  const bool with_init = initializes_home(config);
  if (const std::string obstacle = find_obstacle(devfile, with_init); !obstacle.empty()) {
    return fmt::format("{} will not persist: {}", home_directory, obstacle);
  }
  devfile = with_volume(with_init ? with_init_component(devfile) : devfile);
  return {};
}

}  // namespace reckon::devworkspace
