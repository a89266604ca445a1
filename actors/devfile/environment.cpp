#include "actors/devfile/environment.hpp"

#include <fmt/core.h>

#include "actors/common/validation.hpp"
#include "actors/devfile/ask_pass.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "events/object.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

bool is_variable(const Json& entry) {
  return !entry["name"].str().empty() && (!entry["value"] || entry["value"].is_string());
}

// Programs disagree on the case of these names.
void add_proxy_variables(Items& variables, const Json& routing) {
  const Json proxy = routing["proxyConfig"];
  if (proxy["httpProxy"].empty() && proxy["httpsProxy"].empty()) return;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (value.empty()) return;
    variables.push_back(variable(text::lowered(name), value));
    variables.push_back(variable(name, value));
  };
  add("HTTP_PROXY", proxy["httpProxy"].str());
  add("HTTPS_PROXY", proxy["httpsProxy"].str());
  // Tools in the pod reach the API server by its address, which no list of domains covers.
  const std::string_view exempt = proxy["noProxy"].str();
  if (!exempt.empty()) add("NO_PROXY", fmt::format("{},{}", exempt, routing["apiServerHost"].str()));
}

}  // namespace

Json variable(std::string_view name, std::string_view value) {
  return Json::object({{"name", name}, {"value", value.empty() ? Json() : Json(value)}});
}

Items joined(Items first, const Items& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Items common_variables(const Json& workspace, std::string_view id, const Json& config) {
  Items variables{variable("DEVWORKSPACE_NAMESPACE", object_namespace(workspace)),
                  variable("DEVWORKSPACE_NAME", object_name(workspace)), variable("DEVWORKSPACE_ID", id),
                  variable("DEVWORKSPACE_CREATOR", label(workspace, creator_label).str()),
                  variable("DEVWORKSPACE_IDLE_TIMEOUT", config.get("workspace.idleTimeout").str())};
  if (!config.get("workspace.hostUsers").boolean(true)) variables.push_back(variable("HOST_USERS", "false"));
  add_proxy_variables(variables, config["routing"]);
  variables.push_back(variable("SSH_ASKPASS", ask_pass_path));
  variables.push_back(variable("DISPLAY", ":0"));
  return variables;
}

WorkspaceVariables workspace_variables(const Json& devfile) {
  Items variables;
  std::map<std::string_view, std::string_view> values;
  for (const Json& holder : joined({devfile}, devfile["components"].to_items())) {
    const Json entries = holder.get("attributes.workspaceEnv");
    const auto refusal = [&](std::string_view flaw) {
      const std::string place = holder["name"] ? "component " + cite(holder["name"].str()) : "the devfile";
      return WorkspaceVariables{.problem = fmt::format("The attribute workspaceEnv of {} {}", place, flaw)};
    };
    if (entries && !entries.is_array()) return refusal("is not a list");
    for (const Json& entry : entries.items()) {
      if (!is_variable(entry)) return refusal("needs a name and a string value in each entry");
      const std::string_view name = entry["name"].str();
      const std::string_view value = entry["value"].str();
      const auto [known, is_new] = values.emplace(name, value);
      if (known->second != value) return refusal(fmt::format("gives {} a second, different value", cite(name)));
      if (is_new) variables.push_back(variable(name, value));
    }
  }
  return {.variables = std::move(variables)};
}

}  // namespace reckon::devworkspace
