#include "tests/e2e/rig/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "tests/e2e/rig/files.hpp"

namespace reckon::rig {
namespace {

constexpr int cannot_execute = 127;
constexpr std::size_t tail_bytes = 4000;
constexpr std::size_t report_bytes = 32000;

std::string variable(const char* name, const std::string& otherwise = {}) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

Arguments assignments(Environment environment) {
  for (const char* name : {"PATH", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (const char* value = std::getenv(name)) environment.emplace(name, value);
  }
  Arguments result;
  for (const auto& [name, value] : environment) result.emplace_back(name).append("=").append(value);
  return result;
}

std::vector<char*> pointers(Arguments& texts) {
  std::vector<char*> result(texts.size() + 1, nullptr);
  std::transform(texts.begin(), texts.end(), result.begin(), [](std::string& text) { return text.data(); });
  return result;
}

int open_log(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) throw RigError("cannot write " + path);
  return descriptor;
}

// Runs between fork and exec in a program with threads, so it allocates nothing.
[[noreturn]] void become(char* const* command, char* const* environment, int out, int err, int parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(cannot_execute);
  setsid();  // Ctrl-C then reaches only the parent, which ends its children in order.
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  execve(command[0], command, environment);
  _exit(cannot_execute);
}

// A finding is noticed in a destructor, where no test can be failed, so it fails the whole program at its end.
struct Findings {
  std::atomic<int> count = 0;

  ~Findings() {
    if (count == 0) return;
    std::fprintf(stderr, "FAILED: sanitizers reported on %d child processes.\n", count.load());
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  }
} findings;

// Every sanitizer's report has a line such as "SUMMARY: AddressSanitizer: ...".
void note_finding(const std::string& program, const std::string& errors) {
  const std::size_t mention = errors.find("Sanitizer: ");
  if (mention == std::string::npos) return;
  ++findings.count;
  const std::string report = errors.substr(mention - std::min(mention, tail_bytes), report_bytes);
  std::fprintf(stderr, "A sanitizer reported on %s:\n%s\n", program.c_str(), report.c_str());
}

}  // namespace

std::atomic<int>& sanitizer_findings() { return findings.count; }

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (access(name.c_str(), X_OK) != 0) throw RigError("there is no program " + name);
    return name;
  }
  std::string folders = variable("KUBEBUILDER_ASSETS") + ":" +
                        variable("XDG_CACHE_HOME", variable("HOME") + "/.cache") +
                        "/reckon/control-plane/bin:" + variable("PATH") + ":";
  std::replace(folders.begin(), folders.end(), ':', '\n');
  for (const std::string_view folder : whole_lines(folders)) {
    std::string path = std::string(folder) + "/" + name;
    if (!folder.empty() && access(path.c_str(), X_OK) == 0) return path;
  }
  throw RigError(name + " is not installed: run ./dev setup");
}

Process::Process(Arguments command, const Environment& environment, std::string log_file, const std::string& error_file)
    : name_(command.at(0)), log_file_(std::move(log_file)), error_file_(error_file.empty() ? log_file_ : error_file) {
  command[0] = find_program(name_);
  Arguments variables = assignments(environment);
  const std::vector<char*> argv = pointers(command);
  const std::vector<char*> envp = pointers(variables);
  const int out = open_log(log_file_);
  const int err = open_log(error_file_);
  earlier_error_bytes_ = file_size(error_file_);
  const int parent = getpid();
  pid_ = fork();
  if (pid_ == 0) become(argv.data(), envp.data(), out, err, parent);
  close(out);
  close(err);
  if (pid_ < 0) throw RigError("cannot start " + name_);
}

Process::~Process() {
  if (!exit_status()) {
    kill(pid_, SIGKILL);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  if (access(error_file_.c_str(), R_OK) == 0) note_finding(name_, read_file(error_file_, earlier_error_bytes_));
}

// Until it is reaped the number is still this child's, so the signal can reach no other process.
void Process::signal(int number) {
  if (!exit_status()) kill(pid_, number);
}

std::optional<int> Process::exit_status() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_;
}

int Process::wait(Duration limit) {
  const auto ended = [this] { return exit_status().has_value(); };
  eventually(name_ + " ends", ended, limit);
  return *status_;
}

void Process::require_running() {
  if (exit_status()) throw RigError(name_ + " ended with status " + std::to_string(*status_) + ":\n" + log_tail());
}

std::string Process::log_tail() const {
  const std::size_t size = file_size(log_file_);
  return read_file(log_file_, size - std::min(size, tail_bytes));
}

Output run(const Arguments& command, const Environment& environment) {
  const Folder folder;
  const int status = Process(command, environment, folder / "out", folder / "err").wait();
  return {status, read_file(folder / "out"), read_file(folder / "err")};
}

std::string output_of(const Arguments& command, const Environment& environment) {
  Output output = run(command, environment);
  if (output.status != 0) {
    throw RigError(command[0] + " ended with status " + std::to_string(output.status) + ": " + output.err);
  }
  return std::move(output.out);
}

}  // namespace reckon::rig
