#include "actors/devfile/components.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/validation.hpp"
#include "events/quantity.hpp"

namespace reckon::devworkspace {
namespace {

// What the components so far have taken. The containers share one pod, and so its ports and annotations.
struct Taken {
  std::set<std::string_view> names;
  std::set<std::string_view> volumes;
  std::set<std::string_view> endpoints;
  std::map<std::int64_t, std::string_view> port_owners;
  std::map<std::pair<std::string_view, std::string_view>, std::string_view> annotations;
};

// Each of these reads on from the component's name.
std::string volume_flaw(const Json& volume) {
  if (volume["size"].empty() || Quantity::from_json(volume["size"])) return {};
  return fmt::format("has the size {}, which is no quantity", cite(volume["size"].str()));
}

std::string container_flaw(const Json& container, std::string_view name, Taken& taken) {
  for (const std::string_view reserved : {"PROJECTS_ROOT", "PROJECT_SOURCE"}) {
    if (container["env"].find("name", reserved)) return fmt::format("sets {}, which is reserved", reserved);
  }
  for (const Json& mount : container["volumeMounts"].items()) {
    if (!taken.volumes.contains(mount["name"].str())) {
      return fmt::format("mounts {}, which is not a volume component", cite(mount["name"].str()));
    }
  }
  for (const Json& endpoint : container["endpoints"].items()) {
    if (!taken.endpoints.insert(endpoint["name"].str()).second) {
      return fmt::format("repeats the endpoint name {}", cite(endpoint["name"].str()));
    }
    const auto [port, owner] = *taken.port_owners.emplace(endpoint["targetPort"].integer(), name).first;
    if (owner != name) return fmt::format("uses port {}, as does component {}", port, cite(owner));
  }
  if (container["dedicatedPod"].boolean()) return {};
  for (const auto& [target, annotations] : container["annotation"].members()) {
    if (target == "service" && !container["dedicatedPod"]) continue;  // It has no effect, and upstream lets it pass.
    for (const auto& [key, value] : annotations.members()) {
      if (taken.annotations.emplace(std::pair(target, key), value.str()).first->second != value.str()) {
        return fmt::format("gives the {} annotation {} a second, different value", target, cite(key));
      }
    }
  }
  return {};
}

}  // namespace

std::string find_component_flaw(const Json& devfile) {
  Taken taken;
  for (const Json& component : devfile["components"].items()) {
    const std::string_view name = component["name"].str();
    if (!taken.names.insert(name).second) return fmt::format("Two components are named {}", cite(name));
    if (component["volume"]) taken.volumes.insert(name);
  }
  for (const Json& component : devfile["components"].items()) {
    const std::string_view name = component["name"].str();
    const std::string flaw =
        component["container"] ? container_flaw(component["container"], name, taken) : volume_flaw(component["volume"]);
    if (!flaw.empty()) return fmt::format("Component {} {}", cite(name), flaw);
  }
  return {};
}

}  // namespace reckon::devworkspace
