#include "adapters/sim/load/targets/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <fstream>
#include <system_error>

#include "adapters/kube/files.hpp"

namespace reckon::load {
namespace {

struct Launch {
  std::vector<char*> arguments;
  std::vector<char*> variables;
  int input = -1;
  int output = -1;
  pid_t parent = 0;
  int error = 0;  // The child's, if it could not become the program.
};

// Those of the loader, the allocator and the sanitizers.
std::vector<char*> inherited_variables() {
  std::vector<char*> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const std::string_view prefix : {"LD_LIBRARY_PATH=", "GLIBC_TUNABLES=", "ASAN_", "TSAN_", "UBSAN_"}) {
      if (std::string_view(*entry).starts_with(prefix)) variables.push_back(*entry);
    }
  }
  return variables;
}

// Runs in the parent's memory, so it only makes system calls.
[[gnu::no_sanitize_address]] int become(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != launch.parent) return 1;
  setsid();
  dup2(launch.input, STDIN_FILENO);
  dup2(launch.output, STDOUT_FILENO);
  dup2(launch.output, STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execve(launch.arguments[0], launch.arguments.data(), launch.variables.data());
  launch.error = errno;
  return 1;
}

Duration to_duration(const timeval& time) { return std::chrono::seconds(time.tv_sec) + Duration(time.tv_usec); }

}  // namespace

// posix_spawn cannot tie a child to its parent's life, and fork would copy the page tables of the whole cluster.
ChildProcess::ChildProcess(std::vector<std::string> command, std::vector<std::string> variables,
                           const std::string& log_file) {
  const std::string opening = "cannot write " + log_file;
  const std::string starting = "cannot start " + command.at(0);
  const Descriptor input(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot read /dev/null"));
  const Descriptor output(
      checked(open(log_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), opening.c_str()));
  Launch launch{.variables = inherited_variables(), .input = input.get(), .output = output.get(), .parent = getpid()};
  for (std::string& argument : command) launch.arguments.push_back(argument.data());
  launch.arguments.push_back(nullptr);
  for (std::string& variable : variables) launch.variables.push_back(variable.data());
  launch.variables.push_back(nullptr);
  std::vector<std::max_align_t> stack(8192);
  id_ =
      checked(clone(become, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, &launch), starting.c_str());
  if (launch.error == 0) return;
  waitpid(id_, nullptr, 0);
  throw std::system_error(launch.error, std::generic_category(), starting);
}

ChildProcess::~ChildProcess() {
  if (ending_) return;
  signal(SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

// Until it is reaped the number is still this child's, so the signal can reach no other process.
void ChildProcess::signal(int number) const {
  if (!ending_) kill(id_, number);
}

const std::optional<std::string>& ChildProcess::ending() {
  if (ending_) return ending_;
  int status = 0;
  rusage usage{};
  const pid_t found = wait4(id_, &status, WNOHANG, &usage);
  if (found == 0) return ending_;
  cpu_ = std::max(cpu_, to_duration(usage.ru_utime) + to_duration(usage.ru_stime));
  succeeded_ = status == 0;
  ending_ = WIFSIGNALED(status) ? fmt::format("was ended by signal {}", WTERMSIG(status))
                                : fmt::format("exited with code {}", WEXITSTATUS(status));
  return ending_;
}

Duration ChildProcess::cpu() {
  clockid_t clock{};
  timespec time{};
  if (!ending_ && clock_getcpuclockid(id_, &clock) == 0 && clock_gettime(clock, &time) == 0)
    cpu_ = std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000);
  return cpu_;
}

std::optional<ChildProcess::Memory> ChildProcess::memory() const {
  if (ending_) return std::nullopt;
  Memory memory;
  std::ifstream status(fmt::format("/proc/{}/status", id_));
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> memory.peak_bytes;
    if (word == "VmRSS:" && status >> memory.resident_bytes)
      return Memory{memory.resident_bytes << 10U, std::max(memory.peak_bytes, memory.resident_bytes) << 10U};
  }
  return std::nullopt;
}

void ChildProcess::reset_peak() const {
  if (!ending_) std::ofstream(fmt::format("/proc/{}/clear_refs", id_)) << "5";
}

}  // namespace reckon::load
