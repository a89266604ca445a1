// The gitconfig is given to git, and the SSH agent's command to sh.
#include <fmt/core.h>

#include "actors/automount/gitconfig.hpp"
#include "actors/devfile/ssh_agent.hpp"
#include "tests/actors/devfile/shell.hpp"

namespace reckon::devworkspace {
namespace {

void write_gitconfig(const Shell& shell, const Items& sources) {
  std::ofstream file(shell.folder + "/.gitconfig");
  for (const Json& part : gitconfig(sources, shell.folder).object.get("data.gitconfig").items())
    file << part["text"].str();
}

void write_program(const Shell& shell, const std::string& name, std::string_view lines) {
  std::ofstream(shell.folder + "/" + name) << "#!/bin/sh\n" << lines << "\n";
  std::filesystem::permissions(shell.folder + "/" + name, std::filesystem::perms::owner_all);
}

TEST_CASE("git gets credentials from the mounted file, and never changes it") {
  const Shell shell;
  write_gitconfig(shell, {});
  std::ofstream(shell.folder + "/credentials") << "https://ada:words@git.test";
  CHECK(shell.run(R"(export GIT_CONFIG_NOSYSTEM=1 GIT_TERMINAL_PROMPT=0
      printf 'protocol=https\nhost=git.test\n' | git credential fill >found && git credential reject <found)") == 0);
  CHECK_THAT(shell.read("found"), Contains("username=ada\npassword=words\n"));
  CHECK(shell.read("credentials") == "https://ada:words@git.test");
}

TEST_CASE("A certificate's host and folder stay text in the gitconfig") {
  const Shell shell;
  const Json data = Json::object({{"host", R"(https://a"] \b)"}, {"folder", "/c #;\"\n[core]"}});
  write_gitconfig(shell, {Json::object({{"data", data}})});
  CHECK(shell.run("git config --file .gitconfig --get-regexp '^http'") == 0);
  CHECK(shell.read("output") == "http.https://a\"] \\b.sslcainfo /c #;\"\n[core]/certificate\n");
}

TEST_CASE("The SSH agent gets the key, and new shells find it, however often the pod starts") {
  Shell shell;
  shell.search_path = shell.folder + ":" + shell.search_path;
  write_program(shell, "ssh-agent", "echo 'SSH_AUTH_SOCK=nowhere; export SSH_AUTH_SOCK;'; echo 'echo Agent pid 1;'");
  write_program(shell, "ssh-add", R"sh(echo "$SSH_AUTH_SOCK $1 $(cat)" >added)sh");
  std::ofstream(shell.folder + "/.bashrc") << "true";
  const std::string script = ssh_agent_script(shell.folder);

  CHECK(shell.run(script) == 0);
  CHECK(shell.read("ssh-environment").empty());

  std::ofstream(shell.folder + "/passphrase") << "words";
  CHECK(shell.run(script + "\n" + script + "\n. ./.bashrc; echo $SSH_AUTH_SOCK; stat -c %a ssh-environment") == 0);
  CHECK(shell.read("added") == fmt::format("nowhere {}/dwo_ssh_key words\n", shell.folder));
  CHECK(shell.read("output") == "nowhere\n600\n");
  CHECK(shell.read(".bashrc") == "true\n. \"$HOME/ssh-environment\"\n");

  write_program(shell, "ssh-add", "exit 1");
  CHECK(shell.run(script) == 0);
}

TEST_CASE("Each main container gets the agent's command, under the number of its component") {
  const Json devfile = with_ssh_agent(R"({"components": [{"name": "init", "container": {}},
      {"name": "cache", "volume": {}}, {"name": "tools", "container": {}}],
      "commands": [{"id": "prepare", "apply": {"component": "init"}}],
      "events": {"preStart": ["prepare"], "postStart": ["own"]}})"_json);
  CHECK(devfile.get("events.postStart") == R"(["own", "init-ssh-agent-command-1"])"_json);
  CHECK(devfile["commands"].at(1).get("exec.component") == "tools");
}

}  // namespace
}  // namespace reckon::devworkspace
