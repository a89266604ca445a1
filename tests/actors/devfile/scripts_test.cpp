// The scripts that the config and debug starts bring, run by sh.
#include "actors/devfile/scripts.hpp"

#include "tests/actors/devfile/shell.hpp"

namespace reckon::devworkspace {
namespace {

namespace files = std::filesystem;

const PostStartOptions patient{.timeout = 600s};

// Gives the shell only these of the machine's programs, so that a test can leave some out or stand in for them.
void allow_only(Shell& shell, std::initializer_list<std::string> programs) {
  shell.search_path = shell.folder + "/bin";
  files::create_directory(shell.search_path);
  for (const std::string& name : programs) files::create_symlink("/usr/bin/" + name, shell.search_path + "/" + name);
}

void add_program(const Shell& shell, const std::string& name, const std::string& script) {
  const std::string path = shell.search_path + "/" + name;
  std::ofstream(path) << "#!/bin/sh\n" << script;
  files::permissions(path, files::perms::owner_all);
}

TEST_CASE("With a postStartTimeout, the first command that fails ends the hook and is reported") {
  const Shell shell;
  const Items execs{exec("echo 'one'"), exec("echo oops >&2; (exit 7)"), exec("echo three")};
  CHECK(shell.run(post_start_script(execs, shell.folder, patient)) == 7);
  CHECK(shell.read("poststart-stdout.txt") == "one\n");
  CHECK(shell.read("errors") == "oops\npostStart: a command failed with status 7\n");
  CHECK(shell.read("poststart-stderr.txt") == shell.read("errors"));

  CHECK(shell.run(post_start_script({exec("echo one", "missing"), exec("echo two")}, shell.folder, patient)) != 0);
  CHECK(shell.read("poststart-stdout.txt").empty());
}

TEST_CASE("With a postStartTimeout, a test that comes out false fails the hook only as its last command") {
  const Shell shell;
  const char* first = GENERATE("[ -f missing ] && echo found", "true &", "true \\", "# nothing");
  CHECK(shell.run(post_start_script({exec(first), exec("echo next")}, shell.folder, patient)) == 0);
  CHECK(shell.read("poststart-stdout.txt") == "next\n");
  CHECK(shell.run(post_start_script({exec("[ -f missing ] && echo found")}, shell.folder, patient)) == 1);
}

TEST_CASE("A command's env is text in which only variables are expanded") {
  const Shell shell;
  const Json command = exec(R"(printf %s "$A")").with("env", R"j([{"name": "A", "value": "$ROOT '\"$(id)"}])j"_json);
  CHECK(shell.run(post_start_script({command}, shell.folder, patient)) == 0);
  CHECK(shell.read("poststart-stdout.txt") == shell.folder + " '\"$(id)");
}

TEST_CASE("Commands that outlast the postStartTimeout are cut off") {
  const Shell shell;
  CHECK(shell.run(post_start_script({exec("sleep 60")}, shell.folder, {.timeout = 200ms})) == 124);
  CHECK_THAT(shell.read("errors"), Contains("cut off") && Contains("postStartTimeout is 1s"));
}

TEST_CASE("A supervised hook runs in an image that has no timeout program and no place for logs") {
  Shell shell;
  allow_only(shell, {"tail"});
  CHECK(shell.run(post_start_script({exec("echo ran >mark")}, shell.folder, patient)) == 0);
  CHECK_THAT(shell.read("poststart-stderr.txt"), Contains("no time limit"));
  CHECK(shell.run(post_start_script({exec("echo again >>mark")}, shell.folder + "/missing", patient)) == 0);
  CHECK(shell.read("mark") == "ran\nagain\n");
}

TEST_CASE("In a debug start, a hook that fails pauses before it says so") {
  Shell shell;
  allow_only(shell, {"tail"});
  add_program(shell, "sleep", R"(echo "$1" >>"$ROOT/slept")");
  const PostStartOptions debugging{.pause_on_failure = 5min};
  CHECK(shell.run(post_start_script({exec("true")}, shell.folder, debugging)) == 0);
  CHECK(shell.read("slept").empty());
  CHECK(shell.run(post_start_script({exec("exit 3"), exec("true")}, shell.folder, debugging)) == 3);
  CHECK(shell.read("slept") == "300\n");

  const Items own_trap{exec("trap 'report' ERR; make")};
  CHECK(post_start_script(own_trap, "/tmp", debugging) == post_start_script(own_trap, "/tmp"));
}

TEST_CASE("A home is filled once, keeps the user's files, and never fails a start") {
  Shell shell;
  allow_only(shell, {"cp", "touch"});
  const std::string home = shell.folder + "/my home";
  const std::string script = home_script(home, shell.folder + "/tooling");
  files::create_directory(home);
  files::create_directory(shell.folder + "/tooling");
  std::ofstream(home + "/.bashrc") << "mine";
  std::ofstream(shell.folder + "/tooling/.bashrc") << "the image's";
  std::ofstream(shell.folder + "/tooling/.viminfo") << "the image's";

  CHECK(shell.run(script) == 0);
  CHECK_THAT(shell.read("output"), Contains("no stow"));
  CHECK_FALSE(files::exists(home + "/.stow_completed"));

  add_program(shell, "stow", R"(echo "$4" >>"$ROOT/stowed"; exit 1)");
  CHECK(shell.run(script) == 0);
  CHECK(shell.run(script) == 0);
  CHECK(shell.read("stowed") == "--target=" + home + "\n");
  CHECK(shell.read("my home/.bashrc") == "mine");
  CHECK(shell.read("my home/.viminfo") == "the image's");
  CHECK_FALSE(files::exists(home + "/.bash_profile"));
}

}  // namespace
}  // namespace reckon::devworkspace
