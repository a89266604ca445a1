// /healthz, /readyz and /metrics.
#pragma once

#include <optional>

#include "adapters/http/metrics.hpp"
#include "adapters/http/server.hpp"

namespace reckon {

struct StatusOptions {
  std::string health_address = "0";   // ":8081", "127.0.0.1:8081", "[::1]:8081", or "0" for off.
  std::string metrics_address = "0";  // May be the same.
  bool metrics_secure = false;        // TLS, with a self-signed certificate.
};

// Serves from construction to destruction.
class StatusServers {
 public:
  // Why the operator is not ready, or empty if it is. Called on the servers' threads.
  using Unreadiness = std::function<std::string()>;

  // Throws ServeError. `metrics` must outlive the servers.
  StatusServers(const StatusOptions& options, const Metrics& metrics, Unreadiness unreadiness);

  // Zero if it is off.
  int health_port() const { return health_ ? health_->port() : 0; }
  int metrics_port() const { return metrics_ ? metrics_->port() : shared_port_; }

 private:
  std::optional<HttpServer> health_, metrics_;
  int shared_port_ = 0;
};

}  // namespace reckon
