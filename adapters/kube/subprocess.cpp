#include "adapters/kube/subprocess.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

namespace reckon {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& overrides) {
  std::map<std::string_view, std::string_view> by_name;
  const auto set = [&](std::string_view entry) { by_name[entry.substr(0, entry.find('='))] = entry; };
  for (char** entry = environ; *entry != nullptr; ++entry) set(*entry);
  for (const std::string& entry : overrides) set(entry);
  std::vector<std::string> entries;
  entries.reserve(by_name.size());
  for (const auto& [name, entry] : by_name) entries.emplace_back(entry);
  return entries;
}

// The child leads a process group, and inherits none of our descriptors or our handling of signals.
pid_t start_process(Subprocess::Command& command, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> variables = environment_with(command.variables);
  pid_t process = 0;
  const int error = posix_spawnp(&process, command.arguments.at(0).c_str(), &actions, &attributes,
                                 pointers_to(command.arguments).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());
  return process;
}

}  // namespace

Subprocess::Subprocess(EventLoop& loop, Command command, Done done)
    : loop_(loop), command_(std::move(command)), done_(std::move(done)), deadline_(loop), next_look_(loop) {
  try {
    spawn();
    deadline_.start(command_.timeout,
                    [this] { finish(fmt::format("did not finish within {} s", to_seconds(command_.timeout))); });
  } catch (const std::system_error& error) {
    deadline_.start(0s, [this, cause = error.code().message()] { finish("could not be started: " + cause); });
  }
}

void Subprocess::spawn() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
  pipe_ = Descriptor(ends[0]);
  const Descriptor childs_end(ends[1]);
  checked(fcntl(pipe_.get(), F_SETFL, O_NONBLOCK), "fcntl");
  process_ = start_process(command_, childs_end.get());
  loop_.watch(pipe_.get(), {.read = true}, [this](EventLoop::Readiness) { read_output(); });
}

void Subprocess::read_output() {
  std::array<char, 16384> block{};
  const ssize_t count = ::read(pipe_.get(), block.data(), block.size());
  if (count < 0) return;
  if (count == 0) {
    loop_.unwatch(pipe_.get());
    return await_exit();
  }
  output_.append(block.data(), static_cast<std::size_t>(count));
  if (output_.size() > command_.output_limit) finish(fmt::format("printed more than {} bytes", command_.output_limit));
}

// A program closes its output a moment before it can be waited for.
void Subprocess::await_exit() {
  int status = 0;
  if (waitpid(process_, &status, WNOHANG) == 0) return next_look_.start(5ms, [this] { await_exit(); });
  process_ = 0;
  if (WIFSIGNALED(status)) return finish(fmt::format("was ended by signal {}", WTERMSIG(status)));
  finish(WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with code {}", WEXITSTATUS(status)));
}

void Subprocess::finish(const std::string& error) {
  release();
  std::exchange(done_, {})(std::exchange(output_, {}), error);
}

void Subprocess::release() {
  deadline_.cancel();
  next_look_.cancel();
  loop_.unwatch(pipe_.get());
  pipe_ = Descriptor();
  if (process_ == 0) return;
  kill(-process_, SIGKILL);
  waitpid(std::exchange(process_, 0), nullptr, 0);
}

}  // namespace reckon
