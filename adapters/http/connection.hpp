#pragma once

#include <cstdint>
#include <optional>

#include "adapters/http/certificate.hpp"
#include "adapters/http/listener.hpp"
#include "adapters/http/responder.hpp"

struct ssl_st;

namespace reckon {

// One client of a server, on a non-blocking socket. For one thread at a time.
class ServedConnection {
 public:
  enum class Need : std::uint8_t { input, room_to_write, nothing_more };

  ServedConnection(Descriptor socket, const TlsContext& tls);  // Plain, if `tls` is null.

  // Reads, answers and writes as far as it can without waiting for the client.
  Need advance(Responder& responder);

  int socket() const { return socket_.get(); }
  std::uint64_t answers() const { return answers_; }
  bool idle() const { return answers_ > 0 && buffered() == 0 && !ending_; }  // Kept alive between requests.
  std::size_t buffered() const { return input_.size() + output_.size(); }

 private:
  // Each returns what it needs if it moved no bytes.
  std::optional<Need> receive();
  std::optional<Need> transmit();
  Need need_after(long result, Need blocked) const;
  void answer(Responder& responder);
  Need linger();

  Descriptor socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  std::string input_, output_;
  std::size_t awaited_bytes_ = 1;
  std::uint64_t answers_ = 0;
  bool ending_ = false;
  bool said_goodbye_ = false;
};

}  // namespace reckon
