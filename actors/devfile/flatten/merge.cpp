#include "actors/devfile/flatten/merge.hpp"

#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "actors/devfile/flatten/flaw.hpp"
#include "actors/devfile/flatten/schema.hpp"
#include "events/quantity.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::array<std::string_view, 2> maps{"variables", "attributes"};

Quantity size_of(const Json& component) {
  const Json size = component.get("volume.size").unless_empty().or_else("0");
  if (const std::optional<Quantity> quantity = Quantity::from_json(size)) return *quantity;
  throw DevfileFlaw(
      fmt::format("The size {} of volume {} is no quantity", cite(size.str()), cite(component["name"].str())));
}

Json combined_volume(Json kept, const Json& repeated) {
  const Json ephemeral = repeated.get("volume.ephemeral");
  if (!ephemeral.boolean()) kept = kept.with_path("volume.ephemeral", ephemeral);
  return size_of(repeated) > size_of(kept) ? kept.with_path("volume.size", repeated.get("volume.size")) : kept;
}

// A volume stays in the first of these layers that has it.
void merge_volumes(const std::vector<Layer*>& layers) {
  std::map<std::string, Json> volumes;
  for (const Layer* layer : layers) {
    for (const Json& component : layer->devfile["components"].items()) {
      if (!component["volume"]) continue;
      const auto [known, is_new] = volumes.emplace(component["name"].str(), component);
      if (is_new) continue;
      if (layer == layers.front()) throw DevfileFlaw(fmt::format("Two volumes are named {}", cite(known->first)));
      known->second = combined_volume(known->second, component);
    }
  }
  if (volumes.empty()) return;
  for (Layer* layer : layers) {
    Items components;
    for (const Json& component : layer->devfile["components"].items()) {
      if (!component["volume"]) {
        components.push_back(component);
      } else if (const auto volume = volumes.extract(component["name"].string())) {
        components.push_back(volume.mapped());
      }
    }
    layer->devfile = layer->devfile.with("components", components);
  }
}

void check_apart(const Layer& first, const Layer& second) {
  const DefinedNames taken = defined_names(first.devfile);
  for (const auto& entry : defined_names(second.devfile)) {
    if (!taken.contains(entry)) continue;
    throw DevfileFlaw(fmt::format("Both {} and {} have {} in {}; to change what is imported, override it there",
                                  first.title, second.title, cite(entry.second), entry.first));
  }
}

Json merged_events(const std::vector<Json>& devfiles) {
  Members events;
  for (const std::string_view event : {"preStart", "postStart", "preStop", "postStop"}) {
    Items commands;
    std::set<std::string_view> seen;
    for (const Json& devfile : devfiles) {
      for (const Json& command : devfile["events"][event].items()) {
        if (seen.insert(command.str()).second) commands.push_back(command);
      }
    }
    if (!commands.empty()) events.emplace(event, commands);
  }
  return events;
}

Json concatenated(const std::vector<Json>& devfiles) {
  Members merged{{"events", merged_events(devfiles)}};
  for (const Section& section : sections) {
    Items elements;
    for (const Json& devfile : devfiles) {
      for (const Json& element : devfile[section.list].items()) elements.push_back(element);
    }
    merged.emplace(section.list, elements);
  }
  for (const std::string_view map : maps) {
    Members entries;
    for (const Json& devfile : devfiles) {
      for (const auto& [name, value] : devfile[map].members()) entries[std::string(name)] = value;
    }
    merged.emplace(map, entries);
  }
  std::erase_if(merged, [](const auto& member) { return member.second.empty(); });
  return merged;
}

}  // namespace

DefinedNames defined_names(const Json& devfile) {
  DefinedNames names;
  for (const Section& section : sections) {
    for (const Json& element : devfile[section.list].items()) names.emplace(section.list, element[section.key].str());
  }
  for (const std::string_view map : maps) {
    for (const auto& [name, value] : devfile[map].members()) names.emplace(map, name);
  }
  return names;
}

Json merge_layers(Layer own, Layer parent, std::vector<Layer> plugins) {
  std::vector<Layer*> layers{&own, &parent};
  for (Layer& plugin : plugins) layers.push_back(&plugin);
  merge_volumes(layers);

  check_apart(own, parent);
  std::vector<Json> devfiles{parent.devfile};
  for (const Layer& plugin : plugins) {
    check_apart(own, plugin);
    check_apart(parent, plugin);
    devfiles.push_back(plugin.devfile);
  }
  devfiles.push_back(own.devfile);
  return concatenated(devfiles);
}

}  // namespace reckon::devworkspace
