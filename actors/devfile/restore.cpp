#include "actors/devfile/restore.hpp"

#include <fmt/core.h>

#include "events/object.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view image_attribute = "controller.devfile.io/restore-source-image";

}  // namespace

bool asks_for_restore(const Json& devfile) {
  const Json asked = devfile["attributes"]["controller.devfile.io/restore-workspace"];
  if (!asked.is_string()) return asked.boolean();
  const std::string word = text::lowered(asked.str());
  return word == "true" || word == "t" || word == "1";
}

Backup backup_to_restore(const Json& workspace, const Json& devfile, const Json& config) {
  if (const Json named = devfile["attributes"][image_attribute]) {
    if (named.str().empty()) return {.problem = fmt::format("The attribute {} must name an image", image_attribute)};
    return {.image = named.string()};
  }
  std::string_view registry = config.get("workspace.backupCronJob.registry.path").str();
  registry = registry.substr(0, registry.find_last_not_of('/') + 1);
  if (registry.empty()) {
    return {.problem = fmt::format("There is no backup to restore: set the config's "
                                   "workspace.backupCronJob.registry.path, or the attribute {}",
                                   image_attribute)};
  }
  return {.image = fmt::format("{}/{}/{}:latest", registry, object_namespace(workspace), object_name(workspace))};
}

}  // namespace reckon::devworkspace
