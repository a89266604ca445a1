// The certificates that our servers present.
#pragma once

#include <functional>
#include <memory>
#include <string>

struct ssl_ctx_st;

namespace reckon {

using TlsContext = std::shared_ptr<ssl_ctx_st>;
// Asked for each new connection, from any thread.
using CertificateSource = std::function<TlsContext()>;

// For localhost, with a new key that never leaves memory. Throws ServeError.
CertificateSource self_signed_certificate();

// tls.crt and tls.key in `folder`. They are looked at for each connection, and loaded if they have changed; a pair that
// fails to load leaves the last good one in use. `on_load` hears whether each try succeeded.
// Throws ServeError if the first does not.
CertificateSource certificate_in(const std::string& folder, std::function<void(bool)> on_load);

}  // namespace reckon
