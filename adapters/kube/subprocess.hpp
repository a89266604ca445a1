#pragma once

#include <sys/types.h>

#include "adapters/kube/event_loop.hpp"
#include "adapters/kube/scoped.hpp"

namespace reckon {

// Runs a program beside the loop and collects its standard output. It has no input, and shares our standard error.
// Destroying this kills the program and whatever it has started.
class Subprocess {
 public:
  struct Command {
    std::vector<std::string> arguments;  // The first is looked up in PATH. No shell is involved.
    std::vector<std::string> variables;  // "NAME=value", over our own environment.
    Duration timeout{};
    std::size_t output_limit = 0;
  };
  // `error` is empty if it exited with 0, and otherwise reads on from the program's name. It may destroy this.
  using Done = std::function<void(const std::string& output, const std::string& error)>;

  Subprocess(EventLoop& loop, Command command, Done done);
  ~Subprocess() { release(); }

 private:
  void spawn();
  void read_output();
  void await_exit();
  void finish(const std::string& error);
  void release();

  EventLoop& loop_;
  Command command_;
  Done done_;
  pid_t process_ = 0;
  Descriptor pipe_;
  std::string output_;
  ScopedTimer deadline_;
  ScopedTimer next_look_;
};

}  // namespace reckon
