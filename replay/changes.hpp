// What differs between two objects, field by field.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"

namespace reckon {

struct FieldChange {
  // As in `spec.containers[main].image`. An item of a list is named by its name, id or type if it has one, and else by
  // its index. A key that is not a plain word is quoted: `metadata.labels["app.kubernetes.io/name"]`.
  std::string path;
  Json before;  // Null where the field is absent.
  Json after;

  bool operator==(const FieldChange&) const = default;
};
using Changes = std::vector<FieldChange>;

// In the order of the fields. A list whose named items only changed places is one change, of their names.
Changes changes_between(const Json& before, const Json& after);
// The same for two versions of a Kubernetes object, without what changes with every write: the generation, the
// managedFields and our stamp.
Changes object_changes(const Json& before, const Json& after);

// The changes to `field` or to anything in it. It may be any run of a path's parts, with or without the names of list
// items: "image", "spec.replicas", "containers[main].env" or "{.spec.paused}".
Changes changes_to(std::string_view field, const Changes& changes);

bool is_status(const FieldChange& change);

// `spec.replicas: 1 -> 0`, with long values cut to about `longest_value` bytes.
std::string describe(const FieldChange& change, std::size_t longest_value = 100);
std::string describe_value(const Json& value, std::size_t longest = 100);  // Null is "(none)".

Json to_json(const Changes& changes);  // [{path, before, after}]

}  // namespace reckon
