#include "actors/common/stamp.hpp"

#include <array>
#include <charconv>

#include "actors/common/drift.hpp"
#include "events/intake.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon {

Json digest(const Json& value) {
  std::array<char, 12> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value.hash() >> 16U, 16).ptr;
  return std::string_view(digits.data(), end);
}

std::vector<std::string_view> shared_maps(const ChildKind& kind) {
  std::vector<std::string_view> maps{"metadata.labels", "metadata.annotations"};
  maps.insert(maps.end(), kind.shared.begin(), kind.shared.end());
  return maps;
}

Stamp::Stamp(const Json& live) : managed_fields_(live.get("metadata.managedFields")) {
  const Json text = annotation(live, stamp_annotation);
  try {
    if (text) stamp_ = parse_json(text.str());
  } catch (const JsonError&) {
    // Anyone may edit an annotation. The next write replaces it.
  }
}

std::string Stamp::text_for(const Child& child, const Json& sources) {
  Members keys;
  for (const std::string_view map : shared_maps(*child.kind)) {
    Items names;
    for (const auto& [name, value] : child.object.get(map).members()) names.emplace_back(name);
    if (!names.empty()) keys.emplace(map, names);
  }
  return Json::object({{"wanted", digest(child.object)},
                       {"basis", child.basis ? digest(child.basis) : Json()},
                       {"keys", keys},
                       {"sources", sources}})
      .dump();
}

bool Stamp::is_ahead_of(const Json& sources) const {
  for (const auto& [uid, generation] : sources.members()) {
    if (stamp_["sources"][uid].integer() > generation.integer()) return true;
  }
  return false;
}

Items Stamp::keys_set(std::string_view map) const {
  if (stamp_) return stamp_["keys"][map].to_items();
  Items keys;
  for (const Json& entry : managed_fields_.items()) {
    // The manager that set the owner is the controller that made the child.
    if (!entry.get("fieldsV1.f:metadata.f:ownerReferences")) continue;
    for (const auto& [field, claim] : Tolerance{entry["fieldsV1"]}.within(map).claimed.members()) {
      if (field.starts_with("f:")) keys.emplace_back(field.substr(2));
    }
    break;
  }
  return keys;
}

Json Stamp::claimed(const Json& wanted) const {
  if (stamp_) return this->wanted() == wanted ? Json() : Json(true);
  Json claimed;
  for (const Json& entry : managed_fields_.items()) claimed = apply_merge_patch(claimed, entry["fieldsV1"]);
  return claimed;
}

}  // namespace reckon
