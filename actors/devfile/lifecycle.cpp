#include "actors/devfile/lifecycle.hpp"

#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "actors/devfile/scripts.hpp"

namespace reckon::devworkspace {
namespace {

using Index = std::map<std::string_view, Json>;

Index index_by(const Json& list, std::string_view key) {
  Index index;
  for (const Json& item : list.items()) index.emplace(item[key].str(), item);
  return index;
}

// The `apply` or `exec` parts of an event's commands, by component.
struct Actions {
  std::map<std::string_view, Items> by_component;
  std::string problem;
};

Actions actions_of(const Json& devfile, std::string_view event, std::string_view type) {
  const Json ids = devfile["events"][event];
  if (ids.empty()) return {};
  Index commands = index_by(devfile["commands"], "id");
  Index components = index_by(devfile["components"], "name");
  Actions actions;
  std::size_t bytes = 0;
  for (const Json& id : ids.items()) {
    const auto refusal = [&](std::string_view flaw) {
      return Actions{.problem = fmt::format("The {} command {} {}", event, cite(id.str()), flaw)};
    };
    const Json command = commands[id.str()];
    const Json action = command[type];
    const std::string_view component = action["component"].str();
    if (!command) return refusal("is not defined");
    if (!action) return refusal(fmt::format("is not an {} command", type));
    if (!action["env"].empty()) return refusal("has env, which the commands of an event cannot have");
    if (!components[component]["container"]) {
      return refusal(fmt::format("names {}, which is not a container component", cite(component)));
    }
    // An event may repeat a command, so a small devfile could otherwise ask for a huge script.
    bytes += action.bytes().size();
    if (bytes > max_event_bytes) return refusal(fmt::format("takes the event past {} KiB", max_event_bytes / 1024));
    actions.by_component[component].push_back(action);
  }
  return actions;
}

// Upstream makes such a component both an init container and a container, and no pod may have a name twice.
std::string find_double_role(const Json& devfile, const Lifecycle& lifecycle) {
  std::set<std::string_view> pre_start;
  for (const Json& id : devfile.get("events.preStart").items()) pre_start.insert(id.str());
  for (const Json& command : devfile["commands"].items()) {
    const std::string_view component = command["exec"].or_else(command["apply"])["component"].str();
    if (lifecycle.init_components.contains(component) && !pre_start.contains(command["id"].str())) {
      return fmt::format("Component {} is an init container by preStart, so command {} cannot use it", cite(component),
                         cite(command["id"].str()));
    }
  }
  return {};
}

void add_hook(Lifecycle& lifecycle, std::string_view component, std::string_view event, const std::string& script) {
  Json& hooks = lifecycle.hooks[std::string(component)];
  hooks = hooks.with(event, Json().with_path("exec.command", Json::array({"/bin/sh", "-c", script})));
}

}  // namespace

Lifecycle lifecycle_of(const Json& devfile) {
  const Actions pre_start = actions_of(devfile, "preStart", "apply");
  const Actions post_start = actions_of(devfile, "postStart", "exec");
  const Actions pre_stop = actions_of(devfile, "preStop", "exec");
  for (const Actions* actions : {&pre_start, &post_start, &pre_stop}) {
    if (!actions->problem.empty()) return {.problem = actions->problem};
  }
  Lifecycle lifecycle;
  for (const auto& [component, applies] : pre_start.by_component) lifecycle.init_components.emplace(component);
  for (const auto& [component, execs] : post_start.by_component) {
    add_hook(lifecycle, component, "postStart", post_start_script(execs, "/tmp"));
  }
  for (const auto& [component, execs] : pre_stop.by_component) {
    add_hook(lifecycle, component, "preStop", pre_stop_script(execs));
  }
  lifecycle.problem = find_double_role(devfile, lifecycle);
  return lifecycle;
}

}  // namespace reckon::devworkspace
