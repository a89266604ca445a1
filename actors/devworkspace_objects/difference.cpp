#include "actors/devworkspace_objects/difference.hpp"

#include <algorithm>
#include <array>

#include "actors/common/stamp.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "events/digest.hpp"
#include "events/intake.hpp"
#include "events/quantity.hpp"

namespace reckon::devworkspace {
namespace {

// Of a ConfigMap or a Secret. These are ours, whole.
constexpr std::array<std::string_view, 2> data_fields{"data", "binaryData"};

bool is_a(const Json& object, std::string_view api_version, std::string_view kind) {
  return object["apiVersion"] == api_version && object["kind"] == kind;
}

bool is_secret(const Json& object) { return is_a(object, "v1", "Secret"); }

bool has_fixed_spec(const Json& object) { return is_a(object, "v1", "Pod") || is_a(object, "batch/v1", "Job"); }

// The server fills a service account's token into the Secret that asks for one.
bool owns_data(const Json& wanted) {
  return is_a(wanted, "v1", "ConfigMap") ||
         (is_secret(wanted) && wanted["type"] != "kubernetes.io/service-account-token");
}

Json with_encoded_data(const Json& secret) {
  Members data = secret["data"].to_members();
  for (const auto& [key, text] : secret["stringData"].members())
    data[std::string(key)] = text.is_string() ? Json(base64_encode(text.str())) : text;
  return secret.with("stringData", {}).with("data", Json(data).unless_empty());
}

// The names of an object's members, at every depth, without their values.
Json outline(const Json& object) {
  Members names = object.to_members();
  for (auto& [name, value] : names) value = outline(value);
  return names;
}

Json content_of(const Json& wanted) { return wanted.with("apiVersion", {}).with("kind", {}); }

Json stamp_of(const Json& object) {
  try {
    const Json text = annotation(object, stamp_annotation);
    return text ? parse_json(text.str()) : Json();
  } catch (const JsonError&) {
    return {};
  }
}

bool is_zero(const Json& value) { return value.empty() || value == false || value == 0; }

// The server adds defaults and items, leaves out zero values, and respells quantities.
bool contains(const Json& live, const Json& wanted) {
  if (live == wanted || !wanted || (!live && is_zero(wanted))) return true;
  if (wanted.is_object()) {
    for (const auto& [name, value] : wanted.members()) {
      if (!contains(live[name], value)) return false;
    }
    return true;
  }
  if (wanted.is_array()) {
    std::size_t found = 0;
    const Items items = wanted.to_items();
    for (const Json& item : live.items()) found += found < items.size() && contains(item, items[found]) ? 1 : 0;
    return found == items.size();
  }
  const std::optional<Quantity> quantity = Quantity::from_json(wanted);
  return quantity && quantity == Quantity::from_json(live);
}

// A Secret's values reach us only as keyed digests, so its stamp has to speak for them.
bool has_same_data(const Json& live, const Json& wanted) {
  if (is_secret(wanted)) return stamp_of(live) && outline(live["data"]) == outline(wanted["data"]);
  return std::all_of(data_fields.begin(), data_fields.end(), [&](std::string_view field) {
    return live[field].unless_empty() == wanted[field].unless_empty();
  });
}

Json with_removals(const Json& wanted, const Json& before) {
  Members patch = wanted.to_members();
  for (const auto& [name, inner] : before.members()) {
    Json& value = patch[std::string(name)];
    if (value.is_object()) value = with_removals(value, inner);
  }
  return patch;
}

Json without_stamp(const Json& object) {
  return object.with_path("metadata.annotations", object.get("metadata.annotations").with(stamp_annotation, {}));
}

}  // namespace

Json wanted_object(const Json& manifest, const Json& workspace, std::string_view id) {
  const Json own = manifest["metadata"];
  Json labels = own["labels"].with(workspace_id_label, id).with(creator_label, label(workspace, creator_label));
  if (is_secret(manifest)) labels = labels.with(watch_secret_label, "true");
  if (is_a(manifest, "v1", "ConfigMap")) labels = labels.with(watch_config_map_label, "true");
  // Not as its controller, which leaves that place to others. Further owners would be set with reckon's rights.
  const Json owner = Json::object({{"apiVersion", "workspace.devfile.io/v1alpha2"},
                                   {"kind", "DevWorkspace"},
                                   {"name", object_name(workspace)},
                                   {"uid", object_uid(workspace)}});
  const Json annotations = own["annotations"].with(stamp_annotation, {});
  const Json metadata = Json::object({{"name", own["name"]},
                                      {"labels", labels},
                                      {"annotations", annotations},
                                      {"finalizers", own["finalizers"]},
                                      {"ownerReferences", Json::array({owner})}});
  const Json object =
      (is_secret(manifest) ? with_encoded_data(manifest) : manifest).with("metadata", metadata).with("status", {});
  const Json fields = outline(content_of(object)).with("data", {}).with("binaryData", {});
  const Json stamp = Json::object({{"wanted", digest(object)}, {"spec", digest(object["spec"])}, {"fields", fields}});
  return object.with_path("metadata.annotations", annotations.with(stamp_annotation, stamp.dump()));
}

bool belongs_to(const Json& live, const Json& workspace, std::string_view id) {
  const Json owner = live.get("metadata.ownerReferences").find("uid", object_uid(workspace));
  return owner && !owner["controller"].boolean() && label(live, workspace_id_label).or_else(id) == id;
}

bool is_updated(const Json& wanted) {
  static const Json kinds = parse_json(R"({"v1": ["ConfigMap", "Pod", "Secret", "Service", "ServiceAccount"],
      "apps/v1": ["Deployment"], "batch/v1": ["Job"], "networking.k8s.io/v1": ["Ingress"],
      "route.openshift.io/v1": ["Route"], "controller.devfile.io/v1alpha1": ["DevWorkspaceRouting"]})");
  return kinds[wanted["apiVersion"].str()].contains(wanted["kind"]);
}

Remedy remedy_for(const Json& live, const Json& wanted) {
  if (!is_updated(wanted)) return Remedy::none;
  const Json stamp = stamp_of(live);
  const Json content = content_of(without_stamp(wanted)).with_path("metadata.finalizers", {});
  if (has_fixed_spec(wanted)) {
    // Their specs cannot be changed. Nor can they drift, so what differs from a stamped wish is a webhook's doing.
    if (stamp ? stamp["spec"] != digest(wanted["spec"]) : !contains(live["spec"], wanted["spec"]))
      return Remedy::replace;
    if (!contains(live["metadata"], content["metadata"])) return Remedy::patch;
  } else if (is_a(wanted, "apps/v1", "Deployment") && live.get("spec.selector") != wanted.get("spec.selector")) {
    return Remedy::replace;
  } else if (!contains(live, is_secret(wanted) ? content.with("data", {}) : content) ||
             (owns_data(wanted) && !has_same_data(live, wanted))) {
    return Remedy::patch;
  }
  return stamp && stamp["wanted"] != stamp_of(wanted)["wanted"] ? Remedy::patch : Remedy::none;
}

Json patch_for(const Json& live, const Json& wanted) {
  Json before = stamp_of(live)["fields"];
  for (const std::string_view field : data_fields) {
    if (owns_data(wanted)) before = before.with(field, live[field]);
  }
  const Json patch = with_removals(content_of(wanted), before);
  // A patch would replace the lists of owners and finalizers, to which others may have added.
  const Json metadata =
      Json::object({{"labels", patch.get("metadata.labels")}, {"annotations", patch.get("metadata.annotations")}});
  return (has_fixed_spec(wanted) ? Json::object() : patch).with("metadata", metadata);
}

}  // namespace reckon::devworkspace
