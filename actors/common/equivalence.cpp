#include "actors/common/equivalence.hpp"

#include <algorithm>

#include "events/quantity.hpp"

namespace reckon {
namespace {

bool is_among(std::string_view field, std::initializer_list<std::string_view> fields) {
  return std::find(fields.begin(), fields.end(), field) != fields.end();
}

bool same_quantity(const Json& a, const Json& b) {
  const std::optional<Quantity> quantity = Quantity::from_json(a);
  return a == b || (quantity && quantity == Quantity::from_json(b));
}

bool same_field(std::string_view field, const Json& a, const Json& b);

bool same_members(std::string_view field, const Json& a, const Json& b) {
  std::map<std::string_view, std::pair<Json, Json>> pairs;
  for (const auto& [key, value] : a.members()) pairs[key].first = value;
  for (const auto& [key, value] : b.members()) pairs[key].second = value;
  const bool quantities = is_among(field, {"requests", "limits"});
  return std::all_of(pairs.begin(), pairs.end(), [&](const auto& entry) {
    const auto& [one, other] = entry.second;
    return quantities ? same_quantity(one, other) : same_field(entry.first, one, other);
  });
}

bool same_field(std::string_view field, const Json& a, const Json& b) {
  if (a == b) return true;
  if (field == "divisor") return same_quantity(a.or_else(0), b.or_else(0));
  if (is_among(field, {"selector", "labelSelector", "namespaceSelector"}) && (!a || !b)) return false;
  if (a.empty() && b.empty()) return true;
  if (is_among(field, {"labels", "annotations", "matchLabels", "nodeSelector", "set", "add"})) return false;
  if (a.is_array() && b.is_array()) {
    const Items ones = a.to_items();
    const Items others = b.to_items();
    return std::equal(ones.begin(), ones.end(), others.begin(), others.end(), equivalent);
  }
  return (a.is_object() || !a) && (b.is_object() || !b) && same_members(field, a, b);
}

}  // namespace

bool equivalent(const Json& a, const Json& b) { return same_field({}, a, b); }

bool changes(const AdmissionRequest& request, std::string_view path) {
  return !request.old_object || !equivalent(request.old_object.get(path), request.object.get(path));
}

}  // namespace reckon
