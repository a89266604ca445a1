#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "events/time.hpp"

namespace reckon::load {

// A process that is measured from outside. It dies with this object, and with the thread that made it. It is in a
// session of its own, so Ctrl-C reaches only its parent, and it inherits no variable that could configure reckon.
class ChildProcess {
 public:
  struct Memory {
    std::uint64_t resident_bytes = 0;
    std::uint64_t peak_bytes = 0;
  };

  // `variables` are NAME=VALUE. Its output is appended to the file. Throws std::system_error.
  ChildProcess(std::vector<std::string> command, std::vector<std::string> variables, const std::string& log_file);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void signal(int number) const;
  // Never waits. Once it has ended, says how: "exited with code 1" or "was ended by signal 9".
  const std::optional<std::string>& ending();
  bool succeeded() const { return succeeded_; }

  Duration cpu();                        // Of all its threads, to the microsecond; also once it has ended.
  std::optional<Memory> memory() const;  // Only while it runs.
  void reset_peak() const;

 private:
  pid_t id_ = 0;
  std::optional<std::string> ending_;
  bool succeeded_ = false;
  Duration cpu_{};
};

}  // namespace reckon::load
