#include "actors/devfile/resolve.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/unbuilt.hpp"

namespace reckon::devworkspace {
namespace {

using Names = std::vector<std::string>;

std::string listed(const Names& names) {
  std::string text;
  for (const std::string& name : names) (text += text.empty() ? "" : ", ") += name;
  return abridged(text);
}

// The parts of the devfile format that upstream's controller does not act on either.
struct WithoutEffect {
  Names warned;
  Names noticed;
};

WithoutEffect fields_without_effect(const Json& devfile) {
  WithoutEffect idle;
  if (!devfile.get("events.postStop").empty()) idle.warned.emplace_back("events.postStop");
  for (const Json& component : devfile["components"].items()) {
    const auto add = [&](Names& names, std::string_view what) {
      names.push_back(fmt::format("{} {}", what, cite(component["name"].str())));
    };
    if (component.get("container.dedicatedPod").boolean()) add(idle.warned, "dedicatedPod of");
    if (!component.get("container.annotation.service").empty()) add(idle.noticed, "annotation.service of");
    if (component["image"]) add(idle.noticed, "the image component");
    if (component["custom"]) add(idle.noticed, "the custom component");
  }
  return idle;
}

std::string no_effect(const Names& names) {
  return fmt::format("These parts of the devfile have no effect: {}", listed(names));
}

// Attributes and annotations are free-form, and hold no references.
void find_variable_references(const Json& value, Names& references) {
  for (const Json& item : value.items()) find_variable_references(item, references);
  for (const auto& [key, member] : value.members()) {
    if (key != "attributes" && key != "annotation") find_variable_references(member, references);
  }
  const std::string_view text = value.str();
  const std::size_t open = text.find("{{");
  const std::size_t close = text.find("}}", open);
  if (close != std::string_view::npos) references.push_back(cite(text.substr(open, close + 2 - open)));
}

}  // namespace

Resolved resolve(const Json& workspace, const Json& config) {
  if (const Names unbuilt = unbuilt_features(workspace, config); !unbuilt.empty()) {
    return {.problem = fmt::format("This version of reckon does not support {}", listed(unbuilt))};
  }
  Resolved resolved{.devfile = workspace.get("spec.template").or_else(Json::object())};
  const WithoutEffect idle = fields_without_effect(resolved.devfile);
  if (!idle.warned.empty()) resolved.warnings.push_back(no_effect(idle.warned));
  if (!idle.noticed.empty()) resolved.notice = no_effect(idle.noticed);
  Names references;
  find_variable_references(resolved.devfile, references);
  if (!references.empty()) {
    resolved.warnings.push_back(
        fmt::format("These variables are not defined, and stay as written: {}", listed(references)));
  }
  return resolved;
}

}  // namespace reckon::devworkspace
