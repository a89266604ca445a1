#include "actors/devfile/lifecycle.hpp"

#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "events/object.hpp"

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

std::string environment_flaw(const Json& action, bool allowed) {
  for (const Json& entry : action["env"].items()) {
    if (!allowed) return "has env, which only postStart commands can have, and only with a postStartTimeout";
    if (!is_shell_name(entry["name"].str())) {
      return fmt::format("sets {}, which is no name for a shell variable", cite(entry["name"].str()));
    }
  }
  return {};
}

Actions actions_of(const Json& devfile, std::string_view event, std::string_view type, bool allows_env = false) {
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
    if (const std::string flaw = environment_flaw(action, allows_env); !flaw.empty()) return refusal(flaw);
    if (!components[component]["container"]) {
      return refusal(fmt::format("names {}, which is not a container component", cite(component)));
    }
    // An event may repeat a command, so a small devfile could otherwise ask for a huge script.
    bytes += action.bytes().size();
    if (bytes > max_event_bytes) return refusal(fmt::format("takes the event past {} KiB", max_event_bytes / 1024));
    actions.by_component[component].push_back(action.with("id", id));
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

void add_hook(Lifecycle& lifecycle, std::string_view component, std::string_view event, const Items& execs,
              const std::string& script) {
  const std::string name(component);
  lifecycle.hooks[name] = lifecycle.hooks[name].with(event, shell_hook(script));
  lifecycle.execs[name] = lifecycle.execs[name].with(event, execs);
  if (script.size() < max_event_bytes) return;
  lifecycle.problem = fmt::format("The {} commands of component {} come to more than {} KiB once quoted", event,
                                  cite(name), max_event_bytes / 1024);
}

std::optional<Duration> length_of(const Json& text) {
  const std::optional<Duration> length = text == "0" ? Duration() : parse_duration(text.str());
  return length && *length >= 0s ? length : std::nullopt;
}

}  // namespace

Lifecycle lifecycle_of(const Json& devfile, const PostStartOptions& options) {
  const Actions pre_start = actions_of(devfile, "preStart", "apply");
  const Actions post_start = actions_of(devfile, "postStart", "exec", options.timeout.has_value());
  const Actions pre_stop = actions_of(devfile, "preStop", "exec");
  for (const Actions* actions : {&pre_start, &post_start, &pre_stop}) {
    if (!actions->problem.empty()) return {.problem = actions->problem};
  }
  Lifecycle lifecycle;
  for (const auto& [component, applies] : pre_start.by_component) lifecycle.init_components.emplace(component);
  for (const auto& [component, execs] : post_start.by_component) {
    add_hook(lifecycle, component, "postStart", execs, post_start_script(execs, "/tmp", options));
  }
  for (const auto& [component, execs] : pre_stop.by_component) {
    add_hook(lifecycle, component, "preStop", execs, pre_stop_script(execs));
  }
  if (lifecycle.problem.empty()) lifecycle.problem = find_double_role(devfile, lifecycle);
  return lifecycle;
}

Json shell_hook(std::string_view script) {
  return Json().with_path("exec.command", Json::array({"/bin/sh", "-c", script}));
}

bool is_debug_start(const Json& workspace) {
  return annotation(workspace, "controller.devfile.io/debug-start").str() == "true";
}

PostStartOptions post_start_options(const Json& workspace, const Json& config) {
  PostStartOptions options;
  if (const Json timeout = config.get("workspace.postStartTimeout"); !timeout.empty()) {
    options.timeout = length_of(timeout).value_or(0s);
  }
  if (is_debug_start(workspace)) {
    options.pause_on_failure = length_of(config.get("workspace.progressTimeout")).value_or(0s);
  }
  return options;
}

std::string post_start_warning(const Json& devfile, const Json& config) {
  const Json timeout = config.get("workspace.postStartTimeout");
  if (timeout.empty() || length_of(timeout) || devfile.get("events.postStart").empty()) return {};
  return fmt::format("The config's postStartTimeout {} is no duration such as 90s, so postStart has no time limit",
                     cite(timeout.str()));
}

}  // namespace reckon::devworkspace
