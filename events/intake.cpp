#include "events/intake.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "events/digest.hpp"
#include "events/filling.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

// It repeats the whole object, a Secret's values included.
constexpr std::string_view last_applied = "kubectl.kubernetes.io/last-applied-configuration";

bool is_secret(const Source& source) {
  return (source.resource.api_version == "v1" && source.resource.kind == "Secret") || is_filled(source.id);
}

// A namespace's gitconfig may be filled from a Secret, and has a label by which other sources select ConfigMaps too.
bool may_quote_secret(const Source& source, std::string_view name) {
  return name == "devworkspace-gitconfig" && source.resource.kind == "ConfigMap";
}

std::string_view label_key(const Source& source) { return source.label.substr(0, source.label.find('=')); }

// Turns `true` into the object that means the same, so that exceptions can be added.
Json spelled_out(const Json& shape) { return shape.boolean() ? Json::object({{"*", true}}) : shape; }

Json metadata_shape(const Source& source, bool with_fields) {
  static const Json always = parse_json(R"({"name": true, "namespace": true, "uid": true, "generation": true,
      "deletionTimestamp": true, "resourceVersion": true,
      "managedFields": {"manager": true, "time": true, "subresource": true}})");
  const Json whole = spelled_out(source.shape);
  Json shape = apply_merge_patch(spelled_out(whole["metadata"].or_else(whole["*"])), always);
  const auto part = [&](std::string_view name) { return spelled_out(shape[name].or_else(shape["*"])); };
  if (part("annotations").is_object()) shape = shape.with("annotations", part("annotations").with(last_applied, false));
  if (!source.label.empty()) shape = shape.with("labels", part("labels").with(label_key(source), true));
  return with_fields ? shape.with_path("managedFields.fieldsV1", true) : shape;
}

bool has_label(const Source& source, const Json& object) {
  if (source.label.empty()) return true;
  const std::string_view key = label_key(source);
  const Json value = label(object, key);
  return value && (key.size() == source.label.size() || value.str() == source.label.substr(key.size() + 1));
}

// Entries are timed to the second and ordered by name, so the last need not be that of the latest change. And a list
// may show an edit only after a status write has followed it. The `others` are those that it could also have been.
Json latest_writer(const Json& managed_fields) {
  Json latest;
  Json latest_edit;
  std::string_view latest_time;
  std::string_view latest_edit_time;
  for (const Json& entry : managed_fields.items()) {
    const std::string_view time = entry["time"].str();
    if (time >= latest_time) std::tie(latest, latest_time) = std::tie(entry, time);
    if (time >= latest_edit_time && !entry["subresource"])
      std::tie(latest_edit, latest_edit_time) = std::tie(entry, time);
  }
  Items others;
  for (const Json& entry : managed_fields.items()) {
    if (entry != latest && (entry["time"] == latest["time"] || entry == latest_edit))
      others.push_back(entry.with("fieldsV1", {}));
  }
  if (latest["fieldsV1"]) latest = latest.with("fieldsV1", {});
  return others.empty() ? latest : latest.with("others", others);
}

Json fields_by_manager(const Json& managed_fields) {
  Items entries;
  for (const Json& entry : managed_fields.items()) {
    if (!entry["subresource"]) entries.push_back(entry.with("time", {}));
  }
  return Json(entries).unless_empty();
}

}  // namespace

Intake::Intake(const Source& source, std::string digest_key)
    : source_(&source),
      digest_key_(std::move(digest_key)),
      lean_(shapes_for(source, false)),
      full_(shapes_for(source, true)) {}

Intake::Shapes Intake::shapes_for(const Source& source, bool with_fields) {
  // Items of a built-in list have no kind or apiVersion, so no body has them.
  const Json object = spelled_out(source.shape)
                          .with("metadata", metadata_shape(source, with_fields))
                          .with("kind", false)
                          .with("apiVersion", false);
  return {.object = object,
          .event = Json::object({{"type", true}, {"object", object}}),
          .page = Json::object({{"metadata", true}, {"items", object}})};
}

bool Intake::needs_fields(const Json& object) const {
  return source_->children && !annotation(object, stamp_annotation);
}

Sighting Intake::object(std::string_view text) const {
  const Json lean = parse_json(text, lean_.object);
  return sight(needs_fields(lean) ? parse_json(text, full_.object) : lean);
}

WatchEvent Intake::event(std::string_view line) const {
  const Json lean = parse_json(line, lean_.event);
  WatchEvent event{.type = lean["type"].string()};
  if (event.type == "ERROR") {
    event.status = to_status(0, parse_json(line)["object"]);
  } else if (event.type == "BOOKMARK") {
    event.sighting.version = lean.get("object.metadata.resourceVersion").string();
  } else if (event.type == "ADDED" || event.type == "MODIFIED" || event.type == "DELETED") {
    event.sighting = sight((needs_fields(lean["object"]) ? parse_json(line, full_.event) : lean)["object"]);
  } else {
    throw JsonError("a watch event has no known type");
  }
  return event;
}

ListPage Intake::page(std::string_view text) const {
  const Json list = parse_json(text, source_->children ? full_.page : lean_.page);
  ListPage page{.version = list.get("metadata.resourceVersion").string(),
                .continue_token = list.get("metadata.continue").string()};
  if (page.version.empty()) throw JsonError("a list has no resourceVersion");
  for (const Json& item : list["items"].items()) page.items.push_back(sight(item));
  return page;
}

Sighting Intake::sight(const Json& object) const {
  const Json metadata = object["metadata"];
  if (metadata["name"].str().empty()) throw JsonError("an object has no name");
  const Json managed = metadata["managedFields"];
  const Json kept = needs_fields(object) ? fields_by_manager(managed) : Json();
  Json body = object.with("metadata", metadata.with("resourceVersion", {}).with("managedFields", kept));
  if (is_secret(*source_) || may_quote_secret(*source_, metadata["name"].str())) body = redact(body);
  return {.key = Key(source_->resource.kind, metadata["namespace"].str(), metadata["name"].str()),
          .uid = metadata["uid"].string(),
          .version = metadata["resourceVersion"].string(),
          .body = source_->refine != nullptr ? source_->refine(body) : body,
          .writer = latest_writer(managed),
          .selected = has_label(*source_, object)};
}

Json Intake::redact(const Json& object) const {
  Members digests;
  for (const auto& [key, value] : object["data"].members())
    digests.emplace(key, hmac_sha256_hex(digest_key_, value.str()));
  // Other tools than kubectl keep their copy of the object in an annotation too, and OpenShift a token.
  Members annotations = object.get("metadata.annotations").to_members();
  std::erase_if(annotations, [](const auto& entry) {
    if (entry.first == "openshift.io/token-secret.value") return true;
    const std::string_view text = entry.second.str();
    return text.find(R"("data":)") != std::string_view::npos || text.find(R"("stringData":)") != std::string_view::npos;
  });
  return object.with("data", Json(digests).unless_empty())
      .with("stringData", {})
      .with_path("metadata.annotations", Json(annotations).unless_empty());
}

Status Intake::status(int http_code, std::string_view text) const {
  try {
    const Json status = parse_json(text);
    if (status["kind"].str() == "Status") return to_status(http_code, status);
  } catch (const JsonError&) {
    // Proxies, and the server's own 429, answer in plain text.
  }
  return to_status(http_code, Json::object({{"message", text.substr(0, text.find_last_not_of(" \r\n") + 1)}}));
}

Status Intake::to_status(int http_code, const Json& status) const {
  Status result{.code = http_code != 0 ? http_code : static_cast<int>(status["code"].integer()),
                .reason = status["reason"].string(),
                .message = std::string(status["message"].str().substr(0, max_message_bytes))};
  for (const Json& cause : status.get("details.causes").items()) result.causes.push_back(cause["reason"].string());
  // A refusal may quote the value that it refuses.
  if (is_secret(*source_))
    result.message =
        fmt::format("a request about a {} failed with {} {}", source_->resource.kind, result.code, result.reason);
  return result;
}

}  // namespace reckon
