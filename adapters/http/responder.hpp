#pragma once

#include <memory>
#include <vector>

#include "adapters/http/route.hpp"

namespace reckon {

// What became of the bytes that a client has sent so far.
struct Exchange {
  std::size_t request_bytes = 0;  // The size of the first request; while it is unfinished, the least that it can be.
  std::string answer;             // Empty while the request is unfinished.
  bool last = false;              // Whether the connection is to end.
};

// HTTP/1.1 with no sockets: bytes in, bytes out. For one thread at a time.
class Responder {
 public:
  explicit Responder(const std::vector<Route>& routes);  // They must outlive it.
  ~Responder();

  Exchange respond(std::string_view received);

  static constexpr std::size_t max_header_bytes = 32 << 10;

 private:
  class Protocol;
  std::unique_ptr<Protocol> protocol_;
};

}  // namespace reckon
