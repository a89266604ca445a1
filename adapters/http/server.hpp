#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adapters/http/certificate.hpp"
#include "adapters/http/route.hpp"
#include "events/time.hpp"

namespace reckon {

struct ServerOptions {
  std::string purpose;  // For messages: "metrics".
  std::string address;  // As for `listen_on`.
  std::vector<Route> routes;
  CertificateSource certificate;  // Without one, plain HTTP.
  int threads = 2;

  Duration request_timeout = 30s;  // From a request's first byte to its answer's last.
  Duration idle_timeout = 2min;    // Longer than Go's clients wait, so that they never send into a closing connection.
  std::size_t max_connections = 256;          // Beyond it, the one that has waited longest is closed.
  std::size_t max_buffered_bytes = 32 << 20;  // Beyond it, the one that holds most.
};

// Serves from construction to destruction. A thread is taken only while there are bytes to move or a whole request to
// answer, so idle and slow clients cost none, and a server at rest never wakes.
class HttpServer {
 public:
  explicit HttpServer(ServerOptions options);  // Throws ServeError.
  ~HttpServer();                               // Waits for the routes that are running, and for no client.

  int port() const;

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace reckon
