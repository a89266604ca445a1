#include "actors/devfile/unbuilt.hpp"

#include <fmt/core.h>

#include <array>

#include "actors/common/validation.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

using Names = std::vector<std::string>;

constexpr std::array annotations{"controller.devfile.io/restricted-access"};
constexpr std::array devfile_attributes{"controller.devfile.io/scc"};
constexpr std::array component_types{"kubernetes", "openshift"};
constexpr std::array<const char*, 0> component_attributes{};
constexpr std::array config_fields{"workspace.backupCronJob.enable", "workspace.cleanupCronJob.enable"};

bool asks(const Json& value) { return !value.empty() && value.boolean(true) && value.str() != "false"; }

void add_from_component(Names& names, const Json& component) {
  const std::string_view name = component["name"].str();
  for (const char* type : component_types) {
    if (component[type]) names.push_back(fmt::format("the {} component {}", type, cite(name)));
  }
  for (const char* key : component_attributes) {
    if (asks(component["attributes"][key])) names.push_back(fmt::format("the attribute {} of {}", key, cite(name)));
  }
}

}  // namespace

Names unbuilt_features(const Json& workspace, const Json& config) {
  const Json devfile = workspace.get("spec.template");
  Names names;
  for (const char* key : annotations) {
    if (annotation(workspace, key).str() == "true") names.push_back(fmt::format("the annotation {}", key));
  }
  for (const char* key : devfile_attributes) {
    if (asks(devfile["attributes"][key])) names.push_back(fmt::format("the attribute {}", key));
  }
  for (const char* path : config_fields) {
    if (asks(config.get(path))) names.push_back(fmt::format("the config's {}", path));
  }
  for (const Json& component : devfile["components"].items()) add_from_component(names, component);
  return names;
}

}  // namespace reckon::devworkspace
