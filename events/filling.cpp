#include "events/filling.hpp"

#include "events/digest.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

std::optional<std::string> bytes_of(const Json& part, const Secrets& secrets, const Intake& intake) {
  if (!part["secret"]) return part["text"].string();
  const auto secret = secrets.find(Key(part["secret"].str()));
  const Json value = secret != secrets.end() ? secret->second["data"][part["key"].str()] : Json();
  if (!value) return std::nullopt;
  if (part["digest"] && digests_of(Json::object({{"value", value}}), intake)["value"] != part["digest"])
    return std::nullopt;
  return base64_decode(value.str());
}

}  // namespace

Json text_part(std::string_view text) { return Json::object({{"text", text}}); }

Json secret_part(const Json& secret, std::string_view key) {
  return Json::object({{"secret", Key("Secret", object_namespace(secret), object_name(secret)).text()},
                       {"key", key},
                       {"digest", secret["data"][key]}});
}

bool needs_filling(const Effect& effect) {
  if (!is_filled(effect.source)) return false;
  for (const auto& [key, value] : effect.body["data"].members()) {
    if (value.is_array()) return true;
  }
  return false;
}

std::set<Key> secrets_named(const Effect& effect) {
  std::set<Key> secrets;
  for (const auto& [key, recipe] : effect.body["data"].members()) {
    for (const Json& part : recipe.items()) {
      if (part["secret"]) secrets.emplace(part["secret"].str());
    }
  }
  return secrets;
}

std::optional<Json> filled_data(const Effect& effect, const Secrets& secrets, const Intake& intake) {
  Members data = effect.body["data"].to_members();
  for (auto& [key, value] : data) {
    if (!value.is_array()) continue;
    std::string joined;
    for (const Json& part : value.items()) {
      const std::optional<std::string> bytes = bytes_of(part, secrets, intake);
      if (!bytes) return std::nullopt;
      joined += *bytes;
    }
    value = effect.target.kind() == "Secret" ? base64_encode(joined) : joined;
  }
  return data;
}

// Only the intake has the digests' key.
Json digests_of(const Json& data, const Intake& intake) {
  return intake.object(Json::object({{"data", data}}).with_path("metadata.name", "values").dump()).body["data"];
}

Outcome secret_has_changed(const Effect& effect) {
  return {.verb = effect.verb,
          .target = effect.target,
          .code = 409,
          .reason = "Conflict",
          .message = "a Secret that it is filled from has changed or gone"};
}

}  // namespace reckon
