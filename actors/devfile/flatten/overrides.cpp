#include "actors/devfile/flatten/overrides.hpp"

#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "actors/devfile/flatten/flaw.hpp"
#include "actors/devfile/flatten/merge.hpp"
#include "actors/devfile/flatten/schema.hpp"
#include "events/strategic_merge.hpp"

namespace reckon::devworkspace {
namespace {

const MergeKeys& merge_keys() {
  static const MergeKeys keys = [] {
    MergeKeys all{{"components.container.env", "name"},       {"components.container.volumeMounts", "name"},
                  {"components.container.endpoints", "name"}, {"components.kubernetes.endpoints", "name"},
                  {"components.openshift.endpoints", "name"}, {"commands.exec.env", "name"}};
    for (const Section& section : sections) all.emplace(section.list, section.key);
    return all;
  }();
  return keys;
}

// With `clearing`, the patch takes away what must not be merged with: attributes, and the rivals of its types.
Json patch_of(const Json& value, const Json& shape, bool clearing) {
  if (shape.is_array()) {
    Items items;
    for (const Json& item : value.items()) items.push_back(patch_of(item, shape.at(0), clearing));
    return items;
  }
  if (!shape.is_object()) return clearing && shape.str() == "any" ? Json() : value;
  Members members;
  for (const auto& [name, member] : value.members()) {
    if (member.empty() && !member.is_object() && !shape["*"]) continue;
    members[std::string(name)] = patch_of(member, member_shape(shape, name), clearing);
    if (!clearing || !shape["$one"].contains(name)) continue;
    for (const Json& rival : shape["$one"].items()) members.try_emplace(rival.string());
  }
  return members;
}

void check_targets(const Json& devfile, const Json& overrides) {
  const DefinedNames defined = defined_names(devfile);
  for (const auto& entry : defined_names(overrides)) {
    if (!defined.contains(entry)) throw DevfileFlaw(fmt::format("it has no {} in {}", cite(entry.second), entry.first));
  }
}

}  // namespace

Json overridden(const Json& devfile, const Json& overrides) {
  const Json changes = conformed(overrides);
  check_targets(devfile, changes);
  try {
    const Json cleared = apply_strategic_merge(devfile, patch_of(changes, devfile_shape(), true), merge_keys());
    return conformed(apply_strategic_merge(cleared, patch_of(changes, devfile_shape(), false), merge_keys()));
  } catch (const PatchError& error) {
    throw DevfileFlaw(error.what());
  }
}

}  // namespace reckon::devworkspace
