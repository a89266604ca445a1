#include "actors/devfile/flatten/schema.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/devfile/flatten/flaw.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

// "@name" stands for the shape of that name.
constexpr std::string_view shapes_text = R"({
  "devfile": {"parent": "@import", "variables": {"*": "text"}, "attributes": "@attributes",
              "components": ["@component"], "commands": ["@command"], "projects": ["@project"],
              "starterProjects": ["@starter"], "dependentProjects": ["@project"],
              "events": {"preStart": ["text"], "postStart": ["text"], "preStop": ["text"], "postStop": ["text"]}},
  "attributes": {"*": "any"},
  "import": {"uri": "text", "id": "text", "registryUrl": "text", "version": "text",
             "kubernetes": {"name": "text", "namespace": "text"},
             "components": "any", "commands": "any", "projects": "any", "starterProjects": "any",
             "dependentProjects": "any", "variables": "any", "attributes": "any"},

  "component": {"name": "key", "attributes": "@attributes", "container": "@container", "kubernetes": "@manifest",
                "openshift": "@manifest", "volume": {"size": "varied", "ephemeral": "flag"},
                "image": {"imageName": "varied", "autoBuild": "flag", "dockerfile": "@dockerfile"},
                "plugin": "@import", "custom": "any",
                "$one": ["container", "kubernetes", "openshift", "volume", "image", "plugin", "custom"]},
  "container": {"image": "varied", "command": ["varied"], "args": ["varied"], "env": "@env",
                "annotation": {"deployment": {"*": "text"}, "service": {"*": "text"}},
                "volumeMounts": [{"name": "key", "path": "varied"}], "endpoints": "@endpoints",
                "memoryLimit": "varied", "memoryRequest": "varied", "cpuLimit": "varied", "cpuRequest": "varied",
                "mountSources": "flag", "sourceMapping": "varied", "dedicatedPod": "flag"},
  "env": [{"name": "varied", "value": "varied"}],
  "endpoints": [{"name": "key", "targetPort": "number", "exposure": "text", "protocol": "text", "secure": "flag",
                 "path": "varied", "attributes": "@attributes", "annotation": {"*": "text"}}],
  "manifest": {"uri": "varied", "inlined": "varied", "deployByDefault": "flag", "endpoints": "@endpoints",
               "$one": ["uri", "inlined"]},
  "dockerfile": {"uri": "varied", "devfileRegistry": {"id": "varied", "registryUrl": "varied"},
                 "git": {"remotes": {"*": "varied"}, "checkoutFrom": "@checkout", "fileLocation": "varied"},
                 "buildContext": "varied", "args": ["varied"], "rootRequired": "flag",
                 "$one": ["uri", "devfileRegistry", "git"]},

  "command": {"id": "text", "attributes": "@attributes",
              "exec": {"component": "text", "commandLine": "varied", "workingDir": "varied", "env": "@env",
                       "hotReloadCapable": "flag", "label": "varied", "group": "@group"},
              "apply": {"component": "text", "label": "varied", "group": "@group"},
              "composite": {"commands": ["text"], "parallel": "flag", "label": "varied", "group": "@group"},
              "custom": "any", "$one": ["exec", "apply", "composite", "custom"]},
  "group": {"kind": "text", "isDefault": "flag"},

  "project": {"name": "key", "attributes": "@attributes", "clonePath": "varied",
              "git": "@git", "zip": {"location": "varied"}, "custom": "any", "$one": ["git", "zip", "custom"]},
  "starter": {"name": "key", "attributes": "@attributes", "description": "varied", "subDir": "varied",
              "git": "@git", "zip": {"location": "varied"}, "custom": "any", "$one": ["git", "zip", "custom"]},
  "git": {"remotes": {"*": "varied"}, "checkoutFrom": "@checkout"},
  "checkout": {"revision": "varied", "remote": "varied"}
})";

Json expanded(const Json& shape, const Json& named) {
  if (shape.str().starts_with('@')) return expanded(named[shape.str().substr(1)], named);
  if (shape.is_array()) {
    Items items;
    for (const Json& item : shape.items()) items.push_back(expanded(item, named));
    return items;
  }
  if (!shape.is_object()) return shape;
  Members members;
  for (const auto& [name, member] : shape.members()) members.emplace(name, expanded(member, named));
  return members;
}

// Where a value is. It becomes text only for a message.
struct Place {
  const Place* above = nullptr;
  std::string_view name;  // Empty for an item of a list.
  std::size_t index = 0;

  std::string text() const {
    if (above == nullptr) return {};
    const std::string before = above->text();
    if (name.empty()) return fmt::format("{}[{}]", before, index);
    return fmt::format("{}{}{}", before, before.empty() ? "" : ".", name);
  }

  void demand(bool holds, std::string_view wanted) const {
    if (holds) return;
    const std::string field = above == nullptr ? "the devfile" : abridged(Json(text()).dump(), 200);
    throw DevfileFlaw(fmt::format("{} must be {}", field, wanted));
  }
};

// Upstream reads a field's name in any case, so devfiles with `prestart` exist.
std::string_view field_name(const Json& shape, std::string_view written) {
  if (member_shape(shape, written)) return written;
  const std::string lowered = text::lowered(written);
  for (const auto& [name, member] : shape.members()) {
    if (text::lowered(name) == lowered) return name;
  }
  return written;
}

Json conform(const Json& value, const Json& shape, const Place& place);

Json conform_object(const Json& value, const Json& shape, const Place& place) {
  place.demand(value.is_object(), "an object");
  Members members;
  for (const auto& [written, member] : value.members()) {
    const std::string_view name = field_name(shape, written);
    const Json wanted = member_shape(shape, name);
    if (wanted && member) members.emplace(name, conform(member, wanted, {&place, name}));
  }
  if (shape["name"].str() == "key") Place{&place, "name"}.demand(!members["name"].empty(), "given");
  return members;
}

Json conform(const Json& value, const Json& shape, const Place& place) {
  if (shape.is_object()) return conform_object(value, shape, place);
  if (shape.is_array()) {
    place.demand(value.is_array(), "a list");
    Items items;
    for (const Json& item : value.items()) items.push_back(conform(item, shape.at(0), {&place, {}, items.size()}));
    return items;
  }
  const std::string_view type = shape.str();
  if (type == "flag") {
    place.demand(value.type() == Json::Type::boolean, "true or false");
  } else if (type == "number") {
    place.demand(value.type() == Json::Type::integer, "a whole number");
  } else if (type != "any" && !value.is_string()) {
    place.demand(!value.is_array() && !value.is_object(), "text");
    return value ? value.dump() : "";
  }
  return value;
}

}  // namespace

const Json& devfile_shape() {
  static const Json shape = expanded("@devfile", parse_json(shapes_text));
  return shape;
}

Json conformed(const Json& devfile) { return conform(devfile, devfile_shape(), {}); }

}  // namespace reckon::devworkspace
