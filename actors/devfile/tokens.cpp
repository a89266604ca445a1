#include "actors/devfile/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/validation.hpp"
#include "actors/devfile/ask_pass.hpp"
#include "events/digest.hpp"

namespace reckon::devworkspace {
namespace {

Json volume_for(const std::string& name, const Items& tokens) {
  Items sources;
  for (const Json& token : tokens) {
    sources.push_back(Json().with("serviceAccountToken",
                                  Json::object({{"audience", token["audience"].unless_empty()},
                                                {"expirationSeconds", token["expirationSeconds"].or_else(3600)},
                                                {"path", token["path"]}})));
  }
  return Json::object({{"name", name}, {"projected", Json::object({{"sources", sources}, {"defaultMode", 0640}})}});
}

void insert_before(Items& items, const Json& next, const Json& item) {
  items.insert(std::find(items.begin(), items.end(), next), item);
}

}  // namespace

std::string mount_tokens(PodParts& pod, const Json& tokens) {
  std::map<std::string_view, Items> by_folder;
  for (const Json& token : tokens.items()) {
    Items& neighbours = by_folder[token["mountPath"].str()];
    if (const Json other = Json(neighbours).find("path", token["path"].str())) {
      return fmt::format("The config's ServiceAccount tokens {} and {} have the same mountPath and path",
                         cite(other["name"].str()), cite(token["name"].str()));
    }
    neighbours.push_back(token);
  }
  for (const auto& [folder, together] : by_folder) {
    const std::string name = together.size() == 1 ? together.front()["name"].string()
                                                  : "sa-token-projected-" + sha256_hex(folder).substr(0, 20);
    if (Json(pod.volumes).find("name", name))
      return fmt::format("The config's ServiceAccount token {} has the name of another volume", cite(name));
    insert_before(pod.volumes, ask_pass_volume(), volume_for(name, together));
    insert_before(pod.volume_mounts, ask_pass_mount(),
                  Json::object({{"name", name}, {"readOnly", true}, {"mountPath", folder}}));
  }
  return {};
}

}  // namespace reckon::devworkspace
