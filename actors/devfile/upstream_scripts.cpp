#include "actors/devfile/upstream_scripts.hpp"

#include <fmt/core.h>

#include "actors/devfile/home.hpp"
#include "actors/devfile/lifecycle.hpp"

namespace reckon::devworkspace {
namespace {

// Upstream puts the devfile's commands into a fixed frame. The frame is known by its ends, and what is inside must be
// exactly the commands, so that an edit to them is never taken for a matter of wording.
std::optional<std::string_view> between(std::string_view text, std::string_view opening, std::string_view closing) {
  const std::size_t first = text.find(opening);
  const std::size_t last = text.rfind(closing);
  if (first == std::string_view::npos || last == std::string_view::npos || last < first + opening.size()) return {};
  return text.substr(first + opening.size(), last - first - opening.size());
}

std::optional<std::string_view> inside_braces(std::string_view script) {
  return script.starts_with("{\n") ? between(script, "{\n", "\n}") : std::nullopt;
}

std::string plain_lines(const Json& exec) {
  const std::string_view directory = exec["workingDir"].str();
  return fmt::format("{}{}\n", directory.empty() ? "" : fmt::format("cd {}\n", directory), exec["commandLine"].str());
}

std::string chained_line(const Json& exec) {
  std::string line;
  const auto add = [&](const std::string& step) { (line += line.empty() ? "" : " && ") += step; };
  for (const Json& entry : exec["env"].items()) {
    add(fmt::format("export {}={}", entry["name"].str(), Json(entry["value"].str()).dump()));
  }
  if (!exec["workingDir"].empty()) add("cd " + exec["workingDir"].dump());
  if (!exec["commandLine"].empty()) add(exec["commandLine"].string());
  const std::string quoted = shell_literal(line);
  return line.empty() ? "" : quoted.substr(1, quoted.size() - 2) + '\n';
}

bool holds_commands(std::optional<std::string_view> inside, const Items& execs, std::string (*lines_of)(const Json&)) {
  if (!inside) return false;
  std::string lines;
  for (const Json& exec : execs) {
    // The operator's own command, which comes last and is worded differently too.
    if (exec["id"].str().starts_with("init-ssh-agent-command-")) {
      return inside->starts_with(lines + "(\nSSH_ENV_PATH=") && inside->ends_with(") || true");
    }
    lines += lines_of(exec);
  }
  return lines == fmt::format("{}\n", *inside);
}

bool is_post_start(std::string_view script, const Items& execs, const PostStartOptions& options) {
  const auto says = [&](const std::string& words) { return script.find(words) != std::string_view::npos; };
  const std::int64_t pause = options.pause_on_failure / 1s;
  if (options.timeout) {
    return says(fmt::format("POSTSTART_TIMEOUT_DURATION=\"{}\"", *options.timeout / 1s)) &&
           says(fmt::format("\n  sleep {}\nfi", pause)) &&
           holds_commands(between(script, "/bin/sh -c 'set -e\n", "'\nexit_code=$?"), execs, chained_line);
  }
  if (!pauses_on_failure(execs, options)) return holds_commands(inside_braces(script), execs, plain_lines);
  return script.starts_with("{\nset -e\ntrap ") &&
         holds_commands(between(script, fmt::format("sleep {}' ERR\n", pause), "\n}"), execs, plain_lines);
}

bool is_home_script(const Json& args) {
  const std::string_view script = args.at(0).str();
  return args.size() == 1 && script.starts_with("(echo \"Checking for stow") && script.ends_with("|| true\n");
}

// Works out the devfile's events only for a pod whose hooks differ from ours.
class Rewording {
 public:
  Rewording(Json workspace, Json devfile, Json config)
      : workspace_(std::move(workspace)), devfile_(std::move(devfile)), config_(std::move(config)) {}

  Json container(Json wanted, const Json& live) {
    if (wanted["name"] == home_init_name && wanted["args"] == Json::array({home_script()}) &&
        is_home_script(live["args"])) {
      wanted = wanted.with("args", live["args"]);
    }
    for (const std::string_view event : {"postStart", "preStop"}) {
      const Json hook = live["lifecycle"][event];
      if (hook != wanted["lifecycle"][event] && is_upstreams(hook, event, wanted["name"].string())) {
        wanted = wanted.with("lifecycle", wanted["lifecycle"].with(event, hook));
      }
    }
    return wanted;
  }

 private:
  bool is_upstreams(const Json& hook, std::string_view event, const std::string& component) {
    const std::string_view script = hook.get("exec.command").at(2).str();
    if (hook != shell_hook(script)) return false;
    const PostStartOptions options = post_start_options(workspace_, config_);
    if (!lifecycle_) lifecycle_ = lifecycle_of(devfile_, options);
    const Items execs = lifecycle_->execs[component][event].to_items();
    if (execs.empty()) return false;
    return event == "postStart" ? is_post_start(script, execs, options)
                                : holds_commands(inside_braces(script), execs, plain_lines);
  }

  Json workspace_;
  Json devfile_;
  Json config_;
  std::optional<Lifecycle> lifecycle_;
};

}  // namespace

Json with_upstream_scripts(const Json& wanted, const Json& live, const Json& workspace, const Json& devfile,
                           const Json& config) {
  Rewording rewording(workspace, devfile, config);
  Json pod;
  for (const std::string_view list : {"initContainers", "containers"}) {
    Items containers;
    std::size_t index = 0;
    for (const Json& container : wanted[list].items()) {
      const Json name = container["name"];
      const bool has_script = container["lifecycle"] || name.str() == home_init_name;
      const Json reworded = has_script ? rewording.container(container, live[list].find("name", name.str())) : Json();
      if (reworded && reworded != container) {
        if (containers.empty()) containers = wanted[list].to_items();
        containers[index] = reworded;
      }
      ++index;
    }
    if (!containers.empty()) pod = pod.or_else(wanted).with(list, containers);
  }
  return pod;
}

}  // namespace reckon::devworkspace
