// The server's end of a TLS connection that carries HTTP/2.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "adapters/http/certificate.hpp"
#include "adapters/kube/files.hpp"

struct ssl_st;

namespace reckon::sim {

// A new self-signed certificate for 127.0.0.1, whose key never leaves memory.
struct TlsIdentity {
  TlsContext context;
  std::string certificate;  // As PEM.

  static TlsIdentity make();  // Throws ServeError.
};

// Nothing blocks. A call that returns false has found the connection closed or broken.
class TlsChannel {
 public:
  TlsChannel(Descriptor socket, const TlsIdentity& identity);

  int socket() const { return socket_.get(); }
  bool established() const;

  // Hands on all that has arrived, while `take` returns true.
  bool receive(const std::function<bool(std::string_view)>& take);
  bool queue(std::string_view bytes);  // As a record of its own.
  bool flush();                        // Sends as much as the socket takes.
  std::size_t unsent() const;

 private:
  Descriptor socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
};

}  // namespace reckon::sim
