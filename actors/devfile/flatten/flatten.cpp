#include "actors/devfile/flatten/flatten.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/names.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/flatten/flaw.hpp"
#include "actors/devfile/flatten/merge.hpp"
#include "actors/devfile/flatten/overrides.hpp"
#include "actors/devfile/flatten/references.hpp"
#include "actors/devfile/flatten/schema.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::size_t max_cited_address_bytes = 300;

Json marked(Json devfile, std::string_view importer) {
  for (const Section& section : sections) {
    Items elements = devfile[section.list].to_items();
    if (elements.empty()) continue;
    for (Json& element : elements)
      element = element.with("attributes", element["attributes"].with(imported_by_attribute, importer));
    devfile = devfile.with(section.list, elements);
  }
  return devfile;
}

Json with_overrides(const Json& devfile, const Json& import, std::initializer_list<std::string_view> fields,
                    std::string_view title) {
  Members overrides;
  for (const std::string_view field : fields) {
    if (!import[field].empty()) overrides.emplace(field, import[field]);
  }
  if (overrides.empty()) return devfile;
  try {
    if (has_imports(overrides)) throw DevfileFlaw("an override cannot make a plugin");
    return overridden(devfile, overrides);
  } catch (const DevfileFlaw& flaw) {
    throw DevfileFlaw(fmt::format("Cannot override {}: {}", title, flaw.what()));
  }
}

std::string cited(const Reference& reference) {
  return abridged(Json(without_login(reference.address())).dump(), max_cited_address_bytes);
}

class Flattener {
 public:
  Flattener(std::string_view ns, const Imports& imports) : ns_(ns), imports_(imports) {}

  Json flat(const Json& devfile, const Json& contributions, const std::string& title) {
    if (contributions.empty() && !has_imports(devfile)) return devfile;
    std::vector<Layer> plugins;
    for (const Json& contribution : contributions.items())
      plugins.push_back(plugin_layer("contribution", contribution["name"].str(), contribution));
    Layer parent = devfile["parent"] ? parent_layer(devfile["parent"]) : Layer();
    Items own;
    for (const Json& component : devfile["components"].items()) {
      const Json plugin = component["plugin"];
      plugin ? plugins.push_back(plugin_layer("plugin", component["name"].str(), plugin)) : own.push_back(component);
    }
    return merge_layers({title, devfile.with("components", own)}, std::move(parent), std::move(plugins));
  }

 private:
  Layer parent_layer(const Json& parent) {
    const std::string title = "the parent";
    const Json devfile = with_overrides(
        open(reference_of(parent, ns_), title), parent,
        {"components", "commands", "projects", "starterProjects", "dependentProjects", "variables", "attributes"},
        title);
    if (has_imports(devfile)) throw DevfileFlaw("A parent cannot have plugins or a parent of its own");
    return {title, marked(devfile, parent_name)};
  }

  Layer plugin_layer(std::string_view kind, std::string_view name, const Json& plugin) {
    const std::string title = fmt::format("the {} {}", kind, cite(name));
    const Reference reference = reference_of(plugin, ns_);
    refuse_cycle(reference, name);
    const Json devfile = with_overrides(open(reference, title), plugin, {"components", "commands"}, title);
    trail_.push_back({std::string(name), reference.address()});
    const Json flattened = flat(devfile, {}, title);
    trail_.pop_back();
    return {title, marked(flattened, name)};
  }

  void refuse_cycle(const Reference& reference, std::string_view name) const {
    const std::string address = reference.address();
    if (std::none_of(trail_.begin(), trail_.end(), [&](const Step& step) { return step.address == address; })) return;
    std::string names;
    for (const Step& step : trail_) names += cite(step.name) + " -> ";
    throw DevfileFlaw(
        fmt::format("The imports {}{} form a cycle: {} imports itself", names, cite(name), cited(reference)));
  }

  Json open(const Reference& reference, std::string_view title) {
    const auto flaw = [&](std::string_view cause) {
      return DevfileFlaw(fmt::format("Cannot import {}: {}", title, cause));
    };
    if (!reference.problem.empty()) throw flaw(reference.problem);
    if (trail_.size() >= max_import_depth) throw flaw(fmt::format("imports nest more than {} deep", max_import_depth));
    const auto found = imports_.find(reference.address());
    if (++count_ > max_imports || found == imports_.end())
      throw flaw(fmt::format("there are more than {} imports", max_imports));
    if (const std::string& problem = found->second.problem; !problem.empty())
      throw DevfileFlaw(fmt::format("Cannot import {} from {}: {}", title, cited(reference), problem));
    bytes_ += found->second.devfile.bytes().size();
    if (bytes_ > max_imported_bytes)
      throw flaw(fmt::format("the imports come to over {} KiB", max_imported_bytes / 1024));
    return found->second.devfile;
  }

  struct Step {
    std::string name;
    std::string address;
  };

  std::string_view ns_;
  const Imports& imports_;
  std::vector<Step> trail_;  // The plugins that are being flattened, from the outermost.
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

Json flatten(const Json& devfile, const Json& contributions, std::string_view workspace_ns, const Imports& imports) {
  return Flattener(workspace_ns, imports).flat(devfile, contributions, "the devfile");
}

}  // namespace reckon::devworkspace
