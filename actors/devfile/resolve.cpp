#include "actors/devfile/resolve.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/environment.hpp"
#include "actors/devfile/flatten/contributions.hpp"
#include "actors/devfile/flatten/flaw.hpp"
#include "actors/devfile/flatten/variables.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "events/object.hpp"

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

Json default_template(const Json& workspace, const Json& config) {
  return workspace.get("spec.template.components").empty() ? config.get("workspace.defaultTemplate") : Json();
}

// The attribute that names a config has done its work by then.
void add_replaced_fields(const Json& own, Names& names) {
  for (const auto& [field, value] : own.members()) {
    const bool is_kept = field == "parent" || field == "projects" || field == "dependentProjects";
    const Json used = field == "attributes" ? value.with(config_attribute, {}) : value;
    if (!is_kept && !used.empty()) names.push_back(fmt::format("{} (the default template's count)", field));
  }
}

// Variables come after the imports, so that any layer's serve all others.
Resolved assemble(const Json& workspace, const Json& config, const Imports& imports) {
  const Json flat = flatten(root_devfile(workspace, config), workspace.get("spec.contributions"),
                            object_namespace(workspace), imports);
  const Substitution substitution = substitute_variables(flat);
  Resolved resolved{merge_contributions(substitution.devfile, config.get("workspace.defaultContainerResources"))};
  if (!substitution.undefined.empty()) {
    resolved.warnings.push_back(
        fmt::format("These variables are not defined, and stay as written: {}", listed(substitution.undefined)));
  }
  return resolved;
}

}  // namespace

Json root_devfile(const Json& workspace, const Json& config) {
  Json own = workspace.get("spec.template").or_else(Json::object());
  Json devfile = default_template(workspace, config);
  if (!devfile) return own;
  for (const std::string_view list : {"projects", "dependentProjects"})
    devfile = devfile.with(list, Json(joined(devfile[list].to_items(), own[list].to_items())).unless_empty());
  return devfile.with("parent", own["parent"]);
}

Resolved resolve(const Json& workspace, const Json& config, const Imports& imports) {
  Resolved resolved;
  try {
    resolved = assemble(workspace, config, imports);
  } catch (const DevfileFlaw& flaw) {
    return {.problem = abridged(flaw.what())};
  }
  WithoutEffect idle = fields_without_effect(resolved.devfile);
  if (default_template(workspace, config)) add_replaced_fields(workspace.get("spec.template"), idle.noticed);
  if (!idle.warned.empty()) resolved.warnings.push_back(no_effect(idle.warned));
  if (!idle.noticed.empty()) resolved.notice = no_effect(idle.noticed);
  return resolved;
}

bool is_as_written(const Json& workspace, const Json& component) {
  return workspace.get("spec.template.components").contains(component);
}

bool is_attribute_as_written(const Json& workspace, const Json& devfile, std::string_view key) {
  return devfile["attributes"][key] == workspace.get("spec.template.attributes")[key];
}

}  // namespace reckon::devworkspace
