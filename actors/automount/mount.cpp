#include "actors/automount/mount.hpp"

#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "actors/automount/sources.hpp"
#include "actors/common/validation.hpp"
#include "events/digest.hpp"
#include "events/label_syntax.hpp"
#include "events/object.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

Mount refusal(const Json& object, std::string_view flaw) {
  return {.problem = fmt::format("Cannot mount {}: {}", describe_labelled(object), flaw)};
}

// An object's name may have dots and 253 characters; a volume's may not.
std::string volume_name(std::string_view name) {
  if (is_dns_label(name)) return std::string(name);
  std::string stem(name.substr(0, 52));
  std::replace(stem.begin(), stem.end(), '.', '-');
  return fmt::format("{}-{}", stem, sha256_hex(name).substr(0, 10));
}

// An integer as Go writes one: decimal, or with the prefix 0, 0o, 0x or 0b.
std::optional<std::int64_t> access_mode(std::string_view written) {
  std::string digits = text::lowered(written.substr(written.starts_with('+') ? 1 : 0));
  if (digits.starts_with('_') || digits.ends_with('_')) return std::nullopt;
  const bool is_hexadecimal = digits.starts_with("0x");
  const bool is_binary = digits.starts_with("0b");
  const int base = is_hexadecimal ? 16 : is_binary ? 2 : digits.starts_with('0') ? 8 : 10;
  if (is_hexadecimal || is_binary || digits.starts_with("0o")) digits.erase(0, 2);
  std::erase(digits, '_');
  std::uint32_t mode = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, mode, base);
  if (error != std::errc() || stop != end || mode > 0777) return std::nullopt;
  return mode;
}

std::string path_flaw(const Json& options) {
  const std::string_view path = options["path"].str();
  if (options["as"] == "env" && !path.empty()) return "it has a mount-path, but is mounted as env";
  if (options["as"] != "file") return {};
  if (path.find(':') != std::string_view::npos) return fmt::format("its mount-path {} has a colon", cite(path));
  const std::string_view folder = path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0));
  if (folder == "/etc" || folder == "/usr" || folder == "/lib" || folder == "/tmp")
    return fmt::format("as files it would hide all of {}; mount it as subpath", folder);
  return {};
}

// A projected volume has one default mode, so an object with a mode of its own lists its keys.
Json projection_of(const Json& object, std::int64_t mode) {
  Items items;
  for (const Json& key : object.get("mount.keys").items())
    items.push_back(Json::object({{"key", key}, {"path", key}, {"mode", mode}}));
  return Json().with(object["form"].str(),
                     Json::object({{"name", object_name(object)}, {"items", Json(items).unless_empty()}}));
}

Mount mount_files(const Json& object) {
  const Json options = object["mount"];
  const std::optional<std::int64_t> mode = options["mode"] ? access_mode(options["mode"].str()) : default_access_mode;
  if (!mode) {
    return refusal(object,
                   fmt::format("its mount-access-mode {} is no number from 0 to 0777; an octal one starts with 0",
                               cite(options["mode"].str())));
  }
  if (const std::string flaw = path_flaw(options); !flaw.empty()) return refusal(object, flaw);

  const std::string_view form = object["form"].str();
  const std::string_view name = object_name(object);
  const Json as = options["as"].or_else("file");
  Mount mount{.origin = describe_labelled(object)};
  if (as == "env") mount.env_from = Json().with(std::string(form) + "Ref", Json::object({{"name", name}}));
  if (as != "file" && as != "subpath") return mount;

  const bool is_secret = form == "secret";
  const Json path = options["path"].or_else(fmt::format("/etc/{}/{}", is_secret ? "secret" : "config", name));
  const Json whole = Json::object({{"name", volume_name(name)}, {"readOnly", true}, {"mountPath", path}});
  mount.volume =
      Json::object({{"name", whole["name"]},
                    {form, Json::object({{is_secret ? "secretName" : "name", name}, {"defaultMode", *mode}})}});
  if (as == "file") {
    mount.mounts = {whole};
    mount.projection = projection_of(object, *mode);
    return mount;
  }
  for (const Json& key : options["keys"].items())
    mount.mounts.push_back(whole.with("mountPath", joined_path(path.str(), key.str())).with("subPath", key));
  return mount;
}

// Go's decoder takes a field's name in any case.
Json field_of(const Json& entry, std::string_view lower_case_name) {
  for (const auto& [name, value] : entry.members()) {
    if (text::lowered(name) == lower_case_name) return value;
  }
  return {};
}

// Its path is one folder, or a JSON list of {path, subPath}.
Mount mount_claim(const Json& object) {
  const std::string_view name = object_name(object);
  const Json path = object.get("mount.path");
  Json entries = path ? Json::array({Json::object({{"path", path}})}) : Json();
  try {
    if (path.str().starts_with('[')) entries = parse_json(path.str());
  } catch (const JsonError&) {
    return refusal(object, "its mount-path starts as a list, but is not JSON");
  }
  if (entries.empty()) entries = Json::array({Json::object({{"path", fmt::format("/tmp/{}", name)}})});

  const Json claim = Json::object({{"claimName", name}, {"readOnly", object.get("mount.readOnly")}});
  Mount mount{.origin = describe_labelled(object),
              .volume = Json::object({{"name", volume_name(name)}, {"persistentVolumeClaim", claim}})};
  for (const Json& entry : entries.items()) {
    const Json folder = field_of(entry, "path");
    const Json part = field_of(entry, "subpath");
    if (folder.str().empty() || (part && !part.is_string())) {
      return refusal(object, fmt::format("entry {} of its mount-path needs a path, and any subPath, as text",
                                         mount.mounts.size() + 1));
    }
    mount.mounts.push_back(
        Json::object({{"name", mount.volume["name"]}, {"mountPath", folder}, {"subPath", part.unless_empty()}}));
  }
  return mount;
}

}  // namespace

Mount mount_of(const Json& labelled) {
  return labelled["form"] == "claim" ? mount_claim(labelled) : mount_files(labelled);
}

}  // namespace reckon::devworkspace
