#include "actors/devfile/pod_parts.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/validation.hpp"
#include "actors/devfile/ask_pass.hpp"
#include "actors/devfile/components.hpp"
#include "actors/devfile/environment.hpp"
#include "actors/devfile/lifecycle.hpp"
#include "actors/devfile/projects.hpp"
#include "actors/devfile/resources.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view clone_name = "project-clone";
constexpr std::size_t max_port_name_bytes = 15;

bool has_sources(const Json& container) { return container && container["mountSources"].boolean(true); }

Json protocol_of(const Json& endpoint) { return endpoint["protocol"].unless_empty().or_else("http"); }

Json mount(std::string_view volume, std::string_view path) {
  return Json::object({{"name", volume}, {"mountPath", path}});
}

// Endpoints may share a port, which is named after the first.
Json ports_of(const Json& container) {
  Items ports;
  std::set<std::int64_t> seen;
  for (const Json& endpoint : container["endpoints"].items()) {
    const std::int64_t port = endpoint["targetPort"].integer();
    if (!seen.insert(port).second) continue;
    const Json name = endpoint["name"].str().size() <= max_port_name_bytes
                          ? endpoint["name"]
                          : Json(fmt::format("{}-{}", port, protocol_of(endpoint).str()));
    ports.push_back(Json::object({{"name", name}, {"containerPort", port}, {"protocol", "TCP"}}));
  }
  return Json(ports).unless_empty();
}

// A container's own mount of the projects volume wins over its `sourceMapping`.
Json mounts_of(const Json& container) {
  Items mounts;
  for (const Json& declared : container["volumeMounts"].items()) {
    const std::string name = declared["name"].string();
    mounts.push_back(mount(name, declared["path"].empty() ? "/" + name : declared["path"].string()));
  }
  if (has_sources(container) && !container["volumeMounts"].find("name", projects_volume)) {
    const Json mapping = container["sourceMapping"];
    mounts.push_back(mount(projects_volume, mapping.empty() ? default_projects_root : mapping.str()));
  }
  return Json(mounts).unless_empty();
}

Items own_variables(const Json& devfile, const Json& component, const Json& mounts) {
  Items variables;
  if (has_sources(component["container"])) {
    const std::string_view root = mounts.find("name", projects_volume)["mountPath"].str();
    variables = {variable("PROJECTS_ROOT", root), variable("PROJECT_SOURCE", project_source(devfile, root))};
  }
  variables.push_back(variable("DEVWORKSPACE_COMPONENT_NAME", component["name"].str()));
  for (const Json& entry : component.get("container.env").items()) {
    variables.push_back(variable(entry["name"].str(), entry["value"].str()));
  }
  return variables;
}

// Each of these adds to the pod, or returns a problem.
std::string add_project_clone(PodParts& parts, const Json& devfile, const Json& config, const Items& common) {
  const Json clone = config.get("workspace.projectClone");
  if (!needs_project_clone(devfile)) return {};
  if (clone["image"].empty()) return "The devfile has projects, and no image is set for cloning them";
  if (devfile["components"].find("name", clone_name)["container"]) {
    return fmt::format("The name {} is taken by the container that clones the projects", clone_name);
  }
  const Resources resources = container_resources({}, clone["resources"]);
  if (!resources.problem.empty()) return fmt::format("The config's projectClone {}", resources.problem);
  Items variables = joined(clone["env"].to_items(), common);
  variables.push_back(variable("PROJECTS_ROOT", default_projects_root));
  parts.init_containers.push_back(
      Json::object({{"name", clone_name},
                    {"image", clone["image"]},
                    {"env", variables},
                    {"resources", resources.requirements},
                    {"volumeMounts", Json::array({mount(projects_volume, default_projects_root)})},
                    {"imagePullPolicy", clone["imagePullPolicy"].or_else(config.get("workspace.imagePullPolicy"))}}));
  return {};
}

std::string add_components(PodParts& parts, const Json& devfile, const Json& config, const Items& common) {
  Lifecycle lifecycle = lifecycle_of(devfile);
  if (!lifecycle.problem.empty()) return lifecycle.problem;
  const WorkspaceVariables declared = workspace_variables(devfile);
  if (!declared.problem.empty()) return declared.problem;
  const Items shared = joined(common, declared.variables);

  std::size_t bytes = 0;
  for (const Json& component : devfile["components"].items()) {
    const Json container = component["container"];
    if (!container) continue;
    const std::string name = component["name"].string();
    const Resources resources = container_resources(container, config.get("workspace.defaultContainerResources"));
    if (!resources.problem.empty()) return fmt::format("Component {} {}", cite(name), resources.problem);
    const Json mounts = mounts_of(container);
    Items& list = lifecycle.init_components.contains(name) ? parts.init_containers : parts.containers;
    list.push_back(Json::object({{"name", name},
                                 {"image", container["image"]},
                                 {"command", container["command"].unless_empty()},
                                 {"args", container["args"].unless_empty()},
                                 {"resources", resources.requirements},
                                 {"ports", ports_of(container)},
                                 {"env", joined(own_variables(devfile, component, mounts), shared)},
                                 {"volumeMounts", mounts},
                                 {"lifecycle", lifecycle.hooks[name]},
                                 {"imagePullPolicy", config.get("workspace.imagePullPolicy")},
                                 {"securityContext", config.get("workspace.containerSecurityContext")}}));
    bytes += list.back().bytes().size();
    if (bytes > max_containers_bytes) {
      return fmt::format("Component {} takes the containers past {} KiB", cite(name), max_containers_bytes / 1024);
    }
  }
  return {};
}

}  // namespace

PodParts pod_parts(const Json& workspace, std::string_view id, const Json& devfile, const Json& config) {
  const Items common = common_variables(workspace, id, config);
  PodParts parts{.volumes = {ask_pass_volume()}, .volume_mounts = {ask_pass_mount()}};
  std::string problem = find_component_flaw(devfile);
  if (problem.empty()) problem = find_project_flaw(devfile);
  if (problem.empty()) problem = add_project_clone(parts, devfile, config, common);
  if (problem.empty()) problem = add_components(parts, devfile, config, common);
  if (!problem.empty()) return {.problem = std::move(problem)};
  return parts;
}

Json endpoints_by_container(const Json& devfile) {
  Members by_container;
  for (const Json& component : devfile["components"].items()) {
    Items endpoints;
    for (const Json& endpoint : component.get("container.endpoints").items()) {
      endpoints.push_back(Json::object({{"name", endpoint["name"]},
                                        {"targetPort", endpoint["targetPort"]},
                                        {"exposure", endpoint["exposure"].unless_empty().or_else("public")},
                                        {"protocol", protocol_of(endpoint)},
                                        {"secure", endpoint["secure"].boolean() ? Json(true) : Json()},
                                        {"path", endpoint["path"].unless_empty()},
                                        {"attributes", endpoint["attributes"].unless_empty()},
                                        {"annotations", endpoint["annotation"].unless_empty()}}));
    }
    if (!endpoints.empty()) by_container.emplace(component["name"].str(), endpoints);
  }
  return by_container;
}

bool mounts_sources(const Json& devfile) {
  for (const Json& component : devfile["components"].items()) {
    if (has_sources(component["container"])) return true;
  }
  return false;
}

}  // namespace reckon::devworkspace
