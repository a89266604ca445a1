#include "actors/devfile/init_containers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/validation.hpp"
#include "actors/devfile/environment.hpp"
#include "actors/devfile/home.hpp"
#include "actors/devfile/pod_schema.hpp"
#include "actors/devfile/projects.hpp"
#include "actors/devfile/resources.hpp"
#include "actors/devfile/restore.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view credentials_volume = "registry-auth-secret";
constexpr std::string_view credentials_directory = "/tmp/.docker";

// A container that fills the projects volume. `setting` names its part of the config's `workspace`.
Checked projects_container(std::string_view name, std::string_view setting, const Json& devfile, const Json& config,
                           const Items& common) {
  const Json settings = config["workspace"][setting];
  if (settings["image"].empty()) return {.problem = fmt::format("No image is set for the container {}", name)};
  if (devfile["components"].find("name", name)["container"]) {
    return {.problem = fmt::format("The name {} is taken by the container that provides the projects", name)};
  }
  const Resources resources = container_resources({}, settings["resources"]);
  if (!resources.problem.empty()) return {.problem = fmt::format("The config's {} {}", setting, resources.problem)};
  Items variables = joined(settings["env"].to_items(), common);
  variables.push_back(variable("PROJECTS_ROOT", default_projects_root));
  return {.value = Json::object(
              {{"name", name},
               {"image", settings["image"]},
               {"env", variables},
               {"resources", resources.requirements},
               {"volumeMounts", Json::array({volume_mount(projects_volume, default_projects_root)})},
               {"imagePullPolicy", settings["imagePullPolicy"].or_else(config.get("workspace.imagePullPolicy"))}})};
}

// It mounts the home and nothing else, so that nothing from another volume is taken for a part of the home.
Json as_home_initializer(const Json& container) {
  return container.with("command", container["command"].unless_empty().or_else(Json::array({"/bin/sh", "-c"})))
      .with("volumeMounts", Json::array({volume_mount(home_volume, home_directory)}));
}

Items::iterator find_named(Items& containers, std::string_view name) {
  return std::find_if(containers.begin(), containers.end(), [&](const Json& one) { return one["name"].str() == name; });
}

// Reads on from the container's name.
std::string merge_into(Items& containers, const Json& configured) {
  const Checked patch = as_container(configured);
  if (!patch.problem.empty()) return "is invalid: " + patch.problem;
  const auto found = find_named(containers, patch.value["name"].str());
  if (found == containers.end()) {
    containers.push_back(patch.value);
    return {};
  }
  try {
    *found = apply_strategic_merge(*found, patch.value, container_merge_keys());
    return {};
  } catch (const PatchError& error) {
    return fmt::format("cannot be merged: {}", error.what());
  }
}

}  // namespace

std::string add_project_clone(PodParts& parts, const Json& devfile, const Json& config, const Items& common) {
  if (!needs_project_clone(devfile)) return {};
  const Checked clone = projects_container("project-clone", "projectClone", devfile, config, common);
  if (clone.value) parts.init_containers.push_back(clone.value);
  return clone.problem;
}

std::string add_restore(PodParts& parts, const Json& workspace, const Json& devfile, const Json& config,
                        const Items& common, std::string_view registry_secret) {
  if (!has_containers(devfile)) return {};
  const Backup backup = backup_to_restore(workspace, devfile, config);
  if (!backup.problem.empty()) return backup.problem;
  const Checked restore = projects_container("workspace-restore", "restore", devfile, config, common);
  if (!restore.problem.empty()) return restore.problem;

  Items variables = restore.value["env"].to_items();
  Items mounts = restore.value["volumeMounts"].to_items();
  if (const Json oras = config.get("workspace.backupCronJob.oras")) {
    variables.push_back(variable("ORAS_EXTRA_ARGS", oras["extraArgs"].str()));
  }
  variables.push_back(variable("BACKUP_IMAGE", backup.image));
  if (!registry_secret.empty()) {
    variables.push_back(variable("REGISTRY_AUTH_FILE", fmt::format("{}/.dockerconfigjson", credentials_directory)));
    mounts.push_back(volume_mount(credentials_volume, credentials_directory).with("readOnly", true));
    const Json secret = Json::object({{"secretName", registry_secret}, {"defaultMode", 0640}});
    parts.volumes.insert(parts.volumes.begin(), Json::object({{"name", credentials_volume}, {"secret", secret}}));
  }
  parts.init_containers.push_back(restore.value.with("command", Json::array({"/workspace-recovery.sh"}))
                                      .with("args", Json::array({"--restore"}))
                                      .with("env", variables)
                                      .with("volumeMounts", mounts));
  return {};
}

std::string add_configured_init_containers(PodParts& parts, const Json& devfile, const Json& config) {
  const Json configured = config.get("workspace.initContainers");
  if (configured.empty()) return {};
  const bool has_home = !devfile["components"].find("name", home_volume)["volume"].is_null();
  for (const Json& container : configured.items()) {
    const std::string_view name = container["name"].str();
    if (name == home_init_name && !(has_home && initializes_home(config))) continue;
    if (const std::string flaw = merge_into(parts.init_containers, container); !flaw.empty()) {
      return fmt::format("The config's init container {} {}", cite(name), flaw);
    }
  }
  const auto home = find_named(parts.init_containers, home_init_name);
  if (has_home && home != parts.init_containers.end()) *home = as_home_initializer(*home);
  return {};
}

}  // namespace reckon::devworkspace
