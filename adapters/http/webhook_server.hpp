#pragma once

#include "actors/common/admission.hpp"
#include "adapters/http/metrics.hpp"
#include "adapters/http/server.hpp"

namespace reckon {

struct WebhookOptions {
  std::string address = ":9443";   // To serve none, as `is_off` tells, make no server.
  std::string certificate_folder;  // Holds tls.crt and tls.key, which are loaded again when they change.
};

// Serves admission hooks over TLS, from construction to destruction.
class WebhookServer {
 public:
  // Throws ServeError. `lookup` is called from several threads at once. It and `metrics` must outlive the server, whose
  // destructor waits for the reviews that are running: a lookup must not then be waiting for the destroying thread.
  WebhookServer(const WebhookOptions& options, const std::vector<AdmissionHook>& hooks, Lookup& lookup,
                Metrics& metrics);

  int port() const { return server_.port(); }

  static constexpr std::size_t max_body_bytes = std::size_t{7} << 20;

 private:
  HttpServer server_;
};

}  // namespace reckon
