#include "adapters/sim/front/tls_channel.hpp"

#include <nghttp2/nghttp2.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "adapters/http/route.hpp"

namespace reckon::sim {
namespace {

int choose_http2(SSL* /*ssl*/, const unsigned char** chosen, unsigned char* size, const unsigned char* offered,
                 unsigned offered_size, void* /*unused*/) {
  unsigned char* protocol = nullptr;
  if (nghttp2_select_next_protocol(&protocol, size, offered, offered_size) != 1) return SSL_TLSEXT_ERR_ALERT_FATAL;
  *chosen = protocol;
  return SSL_TLSEXT_ERR_OK;
}

std::string_view contents(BIO* memory) {
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(memory, &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

}  // namespace

TlsIdentity TlsIdentity::make() {
  const TlsContext context = self_signed_certificate()();
  SSL_CTX_set_alpn_select_cb(context.get(), choose_http2, nullptr);
  SSL_CTX_clear_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
  // The one that Go's servers pick.
  SSL_CTX_set_ciphersuites(context.get(), "TLS_AES_128_GCM_SHA256");
  SSL_CTX_set_read_ahead(context.get(), 1);
  const std::unique_ptr<BIO, int (*)(BIO*)> text(BIO_new(BIO_s_mem()), BIO_free);
  if (!text || PEM_write_bio_X509(text.get(), SSL_CTX_get0_certificate(context.get())) != 1)
    throw ServeError("cannot write out a self-signed certificate");
  return {context, std::string(contents(text.get()))};
}

// Records gather in memory, so that many leave in one call, and a closed peer raises no SIGPIPE.
TlsChannel::TlsChannel(Descriptor socket, const TlsIdentity& identity)
    : socket_(std::move(socket)), ssl_(SSL_new(identity.context.get()), SSL_free) {
  if (!ssl_) throw std::bad_alloc();
  SSL_set_bio(ssl_.get(), BIO_new_socket(socket_.get(), BIO_NOCLOSE), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(ssl_.get());
}

bool TlsChannel::established() const { return SSL_is_init_finished(ssl_.get()) == 1; }

bool TlsChannel::receive(const std::function<bool(std::string_view)>& take) {
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> block{};
  std::size_t count = 0;
  ERR_clear_error();
  while (SSL_read_ex(ssl_.get(), block.data(), block.size(), &count) == 1) {
    if (!take({block.data(), count})) return false;
  }
  const bool is_open = SSL_get_error(ssl_.get(), 0) == SSL_ERROR_WANT_READ;
  ERR_clear_error();
  return is_open;
}

bool TlsChannel::queue(std::string_view bytes) {
  std::size_t count = 0;
  return SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &count) == 1;
}

bool TlsChannel::flush() {
  BIO* out = SSL_get_wbio(ssl_.get());
  const std::string_view bytes = contents(out);
  if (bytes.empty()) return true;
  const ssize_t sent = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (sent < 0) return errno == EAGAIN || errno == EINTR;
  // Reading is the only cheap way to drop a memory BIO's beginning: a reset clears its whole capacity.
  static thread_local std::array<char, 65536> dropped;
  for (ssize_t left = sent; left > 0;) {
    left -= BIO_read(out, dropped.data(), static_cast<int>(std::min(left, std::ssize(dropped))));
  }
  return true;
}

std::size_t TlsChannel::unsent() const { return BIO_ctrl_pending(SSL_get_wbio(ssl_.get())); }

}  // namespace reckon::sim
