#include "actors/devfile/pod_parts.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/common/validation.hpp"
#include "actors/devfile/ask_pass.hpp"
#include "actors/devfile/components.hpp"
#include "actors/devfile/environment.hpp"
#include "actors/devfile/home.hpp"
#include "actors/devfile/init_containers.hpp"
#include "actors/devfile/lifecycle.hpp"
#include "actors/devfile/overrides.hpp"
#include "actors/devfile/projects.hpp"
#include "actors/devfile/resources.hpp"
#include "actors/devfile/restore.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::size_t max_port_name_bytes = 15;

bool has_sources(const Json& container) { return container && container["mountSources"].boolean(true); }

Json protocol_of(const Json& endpoint) { return endpoint["protocol"].unless_empty().or_else("http"); }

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
    mounts.push_back(volume_mount(name, declared["path"].empty() ? "/" + name : declared["path"].string()));
  }
  if (has_sources(container) && !container["volumeMounts"].find("name", projects_volume)) {
    const Json mapping = container["sourceMapping"];
    mounts.push_back(volume_mount(projects_volume, mapping.empty() ? default_projects_root : mapping.str()));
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

// With its overrides, but without the hooks and shared variables, which those cannot touch.
Checked container_of(const Json& component, const Json& devfile, const Json& config, bool is_init) {
  const Json container = component["container"];
  const auto refusal = [&](const Resources& resources) {
    return Checked{.problem = fmt::format("Component {} {}", cite(component["name"].str()), resources.problem)};
  };
  const Resources resources = container_resources(container, config.get("workspace.defaultContainerResources"));
  if (!resources.problem.empty()) return refusal(resources);
  const Json mounts = mounts_of(container);
  const Json plain = Json::object({{"name", component["name"]},
                                   {"image", container["image"]},
                                   {"command", container["command"].unless_empty()},
                                   {"args", container["args"].unless_empty()},
                                   {"resources", resources.requirements},
                                   {"ports", ports_of(container)},
                                   {"env", own_variables(devfile, component, mounts)},
                                   {"volumeMounts", mounts},
                                   {"imagePullPolicy", config.get("workspace.imagePullPolicy")},
                                   {"securityContext", config.get("workspace.containerSecurityContext")}});
  Checked overridden = with_container_overrides(plain, component, config);
  const Json caps = config.get("workspace.containerResourceCaps");
  if (!overridden.problem.empty() || is_init || (!caps && overridden.value == plain)) return overridden;
  const Resources capped = capped_resources(overridden.value["resources"], caps);
  return capped.problem.empty() ? Checked{.value = overridden.value.with("resources", capped.requirements)}
                                : refusal(capped);
}

Json completed(const Json& container, const Json& hooks, const Items& shared_variables) {
  Json whole = container.with("env", joined(container["env"].to_items(), shared_variables));
  for (const auto& [event, hook] : hooks.members())
    whole = whole.with("lifecycle", whole["lifecycle"].with(event, hook));
  return whole;
}

// Returns a problem, if there is one.
std::string add_components(PodParts& parts, const Json& workspace, const Json& devfile, const Json& config,
                           const Items& common) {
  Lifecycle lifecycle = lifecycle_of(devfile, post_start_options(workspace, config));
  if (!lifecycle.problem.empty()) return lifecycle.problem;
  const WorkspaceVariables declared = workspace_variables(devfile);
  if (!declared.problem.empty()) return declared.problem;
  const Items shared = joined(common, declared.variables);

  // Another init container could leave files in the home, and so keep it from being filled.
  const auto place_of_home = static_cast<std::ptrdiff_t>(parts.init_containers.size());
  std::size_t bytes = 0;
  for (const Json& component : devfile["components"].items()) {
    if (!component["container"]) continue;
    const std::string name = component["name"].string();
    const bool is_init = lifecycle.init_components.contains(name);
    const Checked container = container_of(component, devfile, config, is_init);
    if (!container.problem.empty()) return container.problem;
    Items& list = is_init ? parts.init_containers : parts.containers;
    const auto place = is_init && name == home_init_name ? list.begin() + place_of_home : list.end();
    bytes += list.insert(place, completed(container.value, lifecycle.hooks[name], shared))->bytes().size();
    if (bytes > max_containers_bytes) {
      return fmt::format("Component {} takes the containers past {} KiB", cite(name), max_containers_bytes / 1024);
    }
  }
  return {};
}

}  // namespace

PodParts pod_parts(const Json& workspace, std::string_view id, const Json& devfile, const Json& config,
                   std::string_view registry_secret) {
  const Items common = common_variables(workspace, id, config);
  PodParts parts{.volumes = {ask_pass_volume()}, .volume_mounts = {ask_pass_mount()}};
  std::string problem = find_component_flaw(devfile);
  if (problem.empty()) problem = find_project_flaw(devfile);
  if (problem.empty()) {
    problem = asks_for_restore(devfile) ? add_restore(parts, workspace, devfile, config, common, registry_secret)
                                        : add_project_clone(parts, devfile, config, common);
  }
  if (problem.empty()) problem = add_components(parts, workspace, devfile, config, common);
  if (problem.empty()) problem = add_configured_init_containers(parts, devfile, config);
  if (!problem.empty()) return {.problem = std::move(problem)};
  return parts;
}

Json volume_mount(std::string_view volume, std::string_view path) {
  return Json::object({{"name", volume}, {"mountPath", path}});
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
