#include "actors/common/drift.hpp"

#include <algorithm>

#include "events/quantity.hpp"

namespace reckon {
namespace {

// What the API server fills in or leaves out, by field name; null stands for any value. An omission here is safe:
// it costs one write that changes nothing.
bool is_server_default(std::string_view field, const Json& value) {
  static const Members defaults = parse_json(R"({
      "apiVersion": "v1", "defaultMode": 420, "divisor": "0", "dnsPolicy": "ClusterFirst", "expirationSeconds": 3600,
      "failureThreshold": 3, "imagePullPolicy": null, "initialDelaySeconds": 0, "iscsiInterface": "default",
      "nodePort": null, "optional": false, "path": "/", "pullPolicy": null,
      "periodSeconds": 10, "protocol": "TCP", "readOnly": false, "restartPolicy": "Always",
      "schedulerName": "default-scheduler", "scheme": "HTTP", "serviceAccount": null, "successThreshold": 1,
      "terminationGracePeriodSeconds": 30, "terminationMessagePath": "/dev/termination-log",
      "terminationMessagePolicy": "File", "timeoutSeconds": 1, "volumeMode": "Filesystem"})")
                                      .to_members();
  const auto found = defaults.find(field);
  return found != defaults.end() && (!found->second || found->second == value);
}

bool is_one_of(std::string_view field, std::initializer_list<std::string_view> fields) {
  return std::find(fields.begin(), fields.end(), field) != fields.end();
}

bool has_user_keys(std::string_view field) {
  return is_one_of(field, {"nodeSelector", "selector", "matchLabels", "set", "add"});
}

// Null, "", [], or an object with nothing else in it. But a label is something, even if its value is empty.
bool is_void(const Json& value, std::string_view field) {
  if (!value.is_object()) return value.empty();
  for (const auto& [key, member] : value.members()) {
    if ((member.is_string() && has_user_keys(field)) || !is_void(member, key)) return false;
  }
  return true;
}

// In `fieldsV1`, a leaf claims all that lies below it.
bool claims_all(const Json& claimed) { return claimed.boolean() || (claimed.is_object() && claimed.empty()); }

Tolerance for_member(const Tolerance& outer, std::string_view field) {
  if (claims_all(outer.claimed) || is_one_of(field, {"selector", "subjects"})) return {true, outer.any_order};
  return {outer.claimed ? outer.claimed["f:" + std::string(field)] : Json(), outer.any_order};
}

// `fieldsV1` names a list's item by its keys, as k:{"name":"main"}, or by its value.
bool names_item(std::string_view name, const Json& item) {
  if (name.starts_with("v:")) return name.substr(2) == item.dump();
  if (!name.starts_with("k:")) return false;
  for (const auto& [key, value] : parse_json(name.substr(2)).members()) {
    if (item[key] != value) return false;
  }
  return true;
}

Tolerance for_item(const Tolerance& list, const Json& item) {
  if (claims_all(list.claimed)) return list;
  for (const auto& [name, claimed] : list.claimed.members()) {
    if (names_item(name, item)) return {claimed, list.any_order};
  }
  return {Json(), list.any_order};
}

// A value's place: its own field name and that of its parent.
struct Place {
  std::string_view field;
  std::string_view parent;

  bool holds_quantity() const {
    return is_one_of(parent, {"requests", "limits", "overhead"}) || is_one_of(field, {"sizeLimit", "divisor"});
  }
  bool is_sequence() const { return is_one_of(field, {"args", "command", "env", "envFrom", "http", "initContainers"}); }
};

bool agree(const Json& live, const Json& wanted, Place place, const Tolerance& tolerance);

bool members_agree(const Json& live, const Json& wanted, Place place, const Tolerance& tolerance) {
  for (const auto& [field, value] : wanted.members()) {
    if (!agree(live[field], value, {field, place.field}, for_member(tolerance, field))) return false;
  }
  for (const auto& [field, value] : live.members()) {
    if (!wanted[field] && !agree(value, {}, {field, place.field}, for_member(tolerance, field))) return false;
  }
  return true;
}

bool items_agree(const Json& live, const Json& wanted, Place place, const Tolerance& tolerance) {
  Items missing = wanted.to_items();
  const bool any_order = tolerance.any_order && !place.is_sequence();
  for (const Json& item : live.items()) {
    const Tolerance inner = for_item(tolerance, item);
    const auto last = any_order || missing.empty() ? missing.end() : missing.begin() + 1;
    const auto match =
        std::find_if(missing.begin(), last, [&](const Json& one) { return agree(item, one, place, inner); });
    if (match != last) {
      missing.erase(match);
    } else if (inner.claimed || !item.is_object()) {
      return false;
    }
  }
  return missing.empty();
}

bool agree(const Json& live, const Json& wanted, Place place, const Tolerance& tolerance) {
  if (live == wanted) return true;
  // A label may be the empty string, and may have any name.
  if (has_user_keys(place.parent) && (live.is_string() || wanted.is_string())) return !wanted && !tolerance.claimed;
  if (is_void(wanted, place.field))
    return is_void(live, place.field) || !tolerance.claimed || is_server_default(place.field, live);
  if (wanted.is_object()) return members_agree(live, wanted, place, tolerance);
  if (wanted.is_array()) return items_agree(live, wanted, place, tolerance);
  if (!live) return (wanted == false || wanted == 0) && is_server_default(place.field, wanted);
  if (!place.holds_quantity()) return false;
  const auto quantity = Quantity::from_json(wanted);
  return quantity && quantity == Quantity::from_json(live);
}

}  // namespace

Tolerance Tolerance::within(std::string_view dotted_path) const {
  const std::size_t dot = dotted_path.find('.');
  const Tolerance inner = for_member(*this, dotted_path.substr(0, dot));
  return dot == std::string_view::npos ? inner : inner.within(dotted_path.substr(dot + 1));
}

bool satisfies(const Json& live, const Json& wanted, std::string_view dotted_path, const Tolerance& tolerance) {
  const Place place{dotted_path.substr(dotted_path.rfind('.') + 1), ""};
  return agree(live.get(dotted_path), wanted.get(dotted_path), place, tolerance.within(dotted_path));
}

}  // namespace reckon
