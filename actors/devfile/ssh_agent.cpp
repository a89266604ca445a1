#include "actors/devfile/ssh_agent.hpp"

#include <fmt/core.h>

#include <set>

namespace reckon::devworkspace {

std::string ssh_agent_script(std::string_view key_folder) {
  return fmt::format(R"((
keys='{}'
[ -f "$keys/passphrase" ] && [ -w "$HOME" ] || exit
command -v ssh-agent >/dev/null && command -v ssh-add >/dev/null || exit
umask 077
load='. "$HOME/ssh-environment"'
ssh-agent -s | grep -v '^echo' >"$HOME/ssh-environment" && eval "$load" || exit
timeout 3 ssh-add "$keys/dwo_ssh_key" <"$keys/passphrase" && [ -w "$HOME/.bashrc" ] || exit
grep -qxF "$load" "$HOME/.bashrc" || printf '\n%s\n' "$load" >>"$HOME/.bashrc"
) || true)",
                     key_folder);
}

Json with_ssh_agent(const Json& devfile) {
  static const Json script = ssh_agent_script("/etc/ssh");
  std::set<std::string_view> init_components;
  for (const Json& id : devfile.get("events.preStart").items())
    init_components.insert(devfile["commands"].find("id", id.str()).get("apply.component").str());

  Items commands = devfile["commands"].to_items();
  Items post_start = devfile.get("events.postStart").to_items();
  std::size_t position = 0;  // Upstream's ids count volumes too.
  for (const Json& component : devfile["components"].items()) {
    if (init_components.contains(component["name"].str())) continue;
    const Json id = fmt::format("init-ssh-agent-command-{}", position++);
    if (!component["container"]) continue;
    const Json exec = Json::object({{"commandLine", script}, {"component", component["name"]}});
    commands.push_back(Json::object({{"id", id}, {"exec", exec}}));
    post_start.push_back(id);
  }
  return post_start.empty() ? devfile : devfile.with("commands", commands).with_path("events.postStart", post_start);
}

}  // namespace reckon::devworkspace
