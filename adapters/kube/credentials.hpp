#pragma once

#include "adapters/kube/http_client.hpp"
#include "adapters/kube/kubeconfig.hpp"
#include "adapters/kube/subprocess.hpp"

namespace reckon {

// Keeps the means of access to the API server fresh: it reads files again as they rotate, and runs the exec plugin.
// All of it happens on demand, so an idle operator does nothing.
class Credentials {
 public:
  using Snapshot = std::shared_ptr<const Access>;
  using Ready = std::function<void(const Snapshot& access, const std::string& error)>;  // One or the other.

  Credentials(EventLoop& loop, ClusterConfig config, Duration plugin_timeout = 30s);  // Throws ConfigError.

  // Calls `ready` at once, unless the plugin has to run first.
  void get(Ready ready);
  // The server answered 401 to `used`. Many refusals of one snapshot cause one renewal.
  void refused(const Snapshot& used);
  // No answer came, perhaps because a certificate has been replaced.
  void doubt_files() { files_fresh_until_ = {}; }

 private:
  struct Secrets {
    std::string authority;
    std::string certificate;
    std::string key;
    std::string token;

    bool operator==(const Secrets&) const = default;
  };

  Secrets read_files() const;
  void reread_files();
  void run_plugin();
  void plugin_ended(const std::string& output, std::string error);
  void accept_plugin_output(const std::string& output);
  void publish();

  EventLoop& loop_;
  ClusterConfig config_;
  Duration plugin_timeout_;
  Access route_;  // The parts that never change.
  Secrets from_files_;
  Secrets from_plugin_;
  Duration files_fresh_until_{};
  Instant plugin_fresh_until_{};
  Snapshot current_;
  std::unique_ptr<Subprocess> plugin_;
  std::vector<Ready> waiting_;
};

}  // namespace reckon
