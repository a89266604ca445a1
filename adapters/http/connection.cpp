#include "adapters/http/connection.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

namespace reckon {
namespace {

constexpr int block_bytes = 16 << 10;  // A whole TLS record, so that none waits inside OpenSSL, unseen by epoll.
constexpr int steps_in_a_turn = 64;    // A client that never pauses must not keep a thread.

}  // namespace

ServedConnection::ServedConnection(Descriptor socket, const TlsContext& tls)
    : socket_(std::move(socket)), tls_(tls ? SSL_new(tls.get()) : nullptr, SSL_free) {
  if (!tls) return;
  ending_ = !tls_ || SSL_set_fd(tls_.get(), socket_.get()) != 1;
  if (tls_) SSL_set_accept_state(tls_.get());
}

ServedConnection::Need ServedConnection::advance(Responder& responder) {
  for (int step = 0; step < steps_in_a_turn; ++step) {
    std::optional<Need> need;
    if (!output_.empty()) {
      need = transmit();
    } else if (ending_) {
      need = linger();
    } else if (input_.size() >= awaited_bytes_) {
      answer(responder);
    } else {
      need = receive();
    }
    if (need) return *need;
  }
  return Need::room_to_write;  // There usually is, so this asks for another turn.
}

void ServedConnection::answer(Responder& responder) {
  Exchange exchange = responder.respond(input_);
  ending_ = exchange.last;
  awaited_bytes_ = exchange.request_bytes;
  if (exchange.answer.empty()) return;
  ++answers_;
  output_ = std::move(exchange.answer);
  input_.erase(0, exchange.request_bytes);
  input_.shrink_to_fit();
  awaited_bytes_ = 1;
}

std::optional<ServedConnection::Need> ServedConnection::receive() {
  std::array<char, block_bytes> block;
  ERR_clear_error();
  const long size =
      tls_ ? SSL_read(tls_.get(), block.data(), block_bytes) : recv(socket(), block.data(), block_bytes, 0);
  if (size <= 0) return need_after(size, Need::input);
  input_.append(block.data(), static_cast<std::size_t>(size));
  return std::nullopt;
}

std::optional<ServedConnection::Need> ServedConnection::transmit() {
  const std::size_t offered = std::min<std::size_t>(output_.size(), 1 << 20);
  ERR_clear_error();
  const long size = tls_ ? SSL_write(tls_.get(), output_.data(), static_cast<int>(offered))
                         : send(socket(), output_.data(), offered, MSG_NOSIGNAL);
  if (size <= 0) return need_after(size, Need::room_to_write);
  output_.erase(0, static_cast<std::size_t>(size));
  if (output_.empty()) output_.shrink_to_fit();
  return std::nullopt;
}

ServedConnection::Need ServedConnection::need_after(long result, Need blocked) const {
  if (!tls_) return result < 0 && errno == EAGAIN ? blocked : Need::nothing_more;
  const int error = SSL_get_error(tls_.get(), static_cast<int>(result));
  if (error == SSL_ERROR_WANT_READ) return Need::input;
  return error == SSL_ERROR_WANT_WRITE ? Need::room_to_write : Need::nothing_more;
}

// Closing a socket with unread input resets it, and the client could lose the answer. So the client closes first.
ServedConnection::Need ServedConnection::linger() {
  if (!std::exchange(said_goodbye_, true)) {
    if (tls_) SSL_shutdown(tls_.get());
    tls_.reset();
    shutdown(socket(), SHUT_WR);
  }
  const std::optional<Need> need = receive();
  input_.clear();
  return need.value_or(Need::input);
}

}  // namespace reckon
