// The reckon binary, run against a control plane.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "tests/e2e/rig/control_plane.hpp"

namespace reckon::rig {

struct OperatorOptions {
  Arguments flags;  // Besides the data directory, the kubeconfig and the addresses.
  Environment environment;
  bool webhooks = false;  // Served with the control plane's certificate. Registering them is up to the test.
  std::optional<std::string> kubeconfig;  // By default the user "reckon"'s. Empty for none.
  std::string data_dir;                   // By default a new one, which goes with the Operator.
  Arguments launcher;                     // Goes before the binary, and must exec it: {"prlimit", "--fsize=..."}.
  bool await_ready = true;
};

struct Replay {
  int status = 0;
  Json summary;  // records, decisions, diverged.
  std::string errors;
};

// If it is destroyed by an exception, as from a failed REQUIRE, it prints the end of its log.
class Operator {
 public:
  explicit Operator(const ControlPlane& plane, OperatorOptions options = {});  // Starts it.
  ~Operator();

  void start();  // Again, with the same journal and ports.
  void await_ready();
  void kill();  // SIGKILL.
  int stop();   // SIGTERM. Returns the exit status.
  void freeze();
  void thaw();
  Process& process() { return *process_; }
  OperatorOptions& options() { return options_; }  // Changes count from the next start.

  bool ready() const;
  std::string metrics() const;
  int webhook_port() const { return webhook_port_; }
  const std::string& data_dir() const { return options_.data_dir; }
  std::string log() const;  // Of all its runs.

  // The records of `reckon log --json` after a seq.
  Items journal(std::int64_t after = 0) const;
  std::int64_t last_seq() const;
  std::set<std::string> deciders(std::int64_t after = 0) const;  // The objects that decided after a seq.
  // Waits until nothing has decided for `quiet`, and returns the last seq.
  std::int64_t await_rest(Duration quiet = 2s) const;
  Replay replay() const;

 private:
  Folder folder_;
  OperatorOptions options_;
  std::string certificate_folder_;
  int health_port_ = free_port();
  int metrics_port_ = free_port();
  int webhook_port_ = free_port();
  std::optional<Process> process_;
};

}  // namespace reckon::rig
