// Runs the scripts that go into pods.
#pragma once

#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/support/catch.hpp"

namespace reckon::devworkspace {

// A temporary folder that is the working directory, HOME and ROOT of the scripts that run in it.
class Shell {
 public:
  Shell() { REQUIRE(mkdtemp(folder.data()) != nullptr); }
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  int run(std::string script) const {
    std::string home = "HOME=" + folder;
    std::string root = "ROOT=" + folder;
    std::string path = "PATH=" + search_path;
    std::string shell = "/bin/sh";
    std::string flag = "-c";
    script = "cd || exit 99; exec >output 2>errors\n" + script;
    const std::array<char*, 4> arguments{shell.data(), flag.data(), script.data(), nullptr};
    const std::array<char*, 4> environment{home.data(), root.data(), path.data(), nullptr};
    pid_t child = 0;
    int status = 0;
    REQUIRE(posix_spawn(&child, shell.c_str(), nullptr, nullptr, arguments.data(), environment.data()) == 0);
    REQUIRE(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder + "/" + name).rdbuf();
    return text.str();
  }

  std::string search_path = "/usr/bin:/bin";
  std::string folder = std::filesystem::temp_directory_path() / "reckon-script-XXXXXX";
};

inline Json exec(std::string_view line, std::string_view directory = {}) {
  return Json::object({{"commandLine", line}, {"workingDir", directory}});
}

}  // namespace reckon::devworkspace
