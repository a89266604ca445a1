// Child processes. None outlives its object, or the thread that started it.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/e2e/rig/wait.hpp"

namespace reckon::rig {

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

// Looks in $KUBEBUILDER_ASSETS, where `./dev setup` installs, and then $PATH. Throws RigError.
std::string find_program(const std::string& name);

// How many of the children that are gone had a sanitizer's report among their errors. Each report is printed, and
// unless this is zero at its end, the program fails.
std::atomic<int>& sanitizer_findings();

class Process {
 public:
  // The child inherits only PATH and the sanitizers' options, so no kubeconfig or proxy of the user's reaches it.
  // Its output is appended to `log_file`, and so are its errors unless `error_file` is given.
  Process(Arguments command, const Environment& environment, std::string log_file, const std::string& error_file = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int pid() const { return pid_; }
  void signal(int number);  // Does nothing once it has ended.

  // The exit code, or 128 and the signal that ended it.
  std::optional<int> exit_status();
  int wait(Duration limit = patience);
  void require_running();  // Or throws RigError, with the end of the log.

  std::string log_tail() const;

 private:
  std::string name_;
  std::string log_file_;
  std::string error_file_;
  std::size_t earlier_error_bytes_ = 0;
  int pid_ = -1;
  std::optional<int> status_;
};

struct Output {
  int status = 0;
  std::string out;
  std::string err;
};

Output run(const Arguments& command, const Environment& environment = {});
// The standard output of a command that must succeed. Throws RigError with its errors.
std::string output_of(const Arguments& command, const Environment& environment = {});

}  // namespace reckon::rig
