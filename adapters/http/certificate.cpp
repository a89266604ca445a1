#include "adapters/http/certificate.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <fstream>
#include <mutex>
#include <system_error>

#include "adapters/http/route.hpp"
#include "adapters/kube/log.hpp"

namespace reckon {
namespace {

template <class Type>
using Owned = std::unique_ptr<Type, void (*)(Type*)>;

// Throws with OpenSSL's first error, which is the closest to the cause.
void require(bool succeeded, std::string_view action) {
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(error);
  std::string cause = reason != nullptr ? reason : "it is not usable";
  if (ERR_SYSTEM_ERROR(error)) cause = std::generic_category().message(ERR_GET_REASON(error));
  throw ServeError(fmt::format("cannot {}: {}", action, cause));
}

TlsContext new_context() {
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  require(context != nullptr, "set up TLS");
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_mode(context.get(),
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  // An encrypted key must fail, and not ask at the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  return context;
}

// As much of a file as tells one version from another; empty if it cannot be read.
std::string sample_of(const std::string& path) {
  std::string text(32 << 10, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(static_cast<std::size_t>(file.gcount()));
  return text;
}

class CertificateFiles {
 public:
  CertificateFiles(const std::string& folder, std::function<void(bool)> on_load)
      : chain_path_(folder + "/tls.crt"), key_path_(folder + "/tls.key"), on_load_(std::move(on_load)) {
    note_change();
    load();
  }

  TlsContext current() {
    const std::lock_guard lock(mutex_);
    if (!note_change()) return context_;
    try {
      load();
      log::info("loaded a new certificate", {{"path", chain_path_}});
    } catch (const ServeError& error) {
      on_load_(false);
      log::warn("keeping the previous certificate", {{"error", error.what()}});
    }
    return context_;
  }

 private:
  // By content, because a mounted Secret changes by the swap of a link, and times can be too coarse.
  bool note_change() {
    const std::size_t seen = std::hash<std::string>()(sample_of(chain_path_) + sample_of(key_path_));
    return std::exchange(seen_, seen) != seen;
  }

  void load() {
    TlsContext context = new_context();
    require(SSL_CTX_use_certificate_chain_file(context.get(), chain_path_.c_str()) == 1,
            "load the certificate " + chain_path_);
    require(SSL_CTX_use_PrivateKey_file(context.get(), key_path_.c_str(), SSL_FILETYPE_PEM) == 1 &&
                SSL_CTX_check_private_key(context.get()) == 1,
            "load the certificate's key " + key_path_);
    context_ = std::move(context);
    on_load_(true);
  }

  std::string chain_path_, key_path_;
  std::function<void(bool)> on_load_;
  std::mutex mutex_;
  std::size_t seen_ = 0;
  TlsContext context_;
};

bool sign_for_localhost(X509* certificate, EVP_PKEY* key) {
  constexpr long hour = 3600;
  constexpr long ten_years = hour * 24 * 3650;
  const auto* host = reinterpret_cast<const unsigned char*>("localhost");
  const Owned<X509_EXTENSION> names(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1,IP:::1"),
      X509_EXTENSION_free);
  X509_NAME* subject = X509_get_subject_name(certificate);
  return names && X509_set_version(certificate, X509_VERSION_3) == 1 &&
         ASN1_INTEGER_set(X509_get_serialNumber(certificate), std::time(nullptr)) == 1 &&
         X509_gmtime_adj(X509_getm_notBefore(certificate), -hour) != nullptr &&
         X509_gmtime_adj(X509_getm_notAfter(certificate), ten_years) != nullptr &&
         X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, host, -1, -1, 0) == 1 &&
         X509_set_issuer_name(certificate, subject) == 1 && X509_add_ext(certificate, names.get(), -1) == 1 &&
         X509_set_pubkey(certificate, key) == 1 && X509_sign(certificate, key, EVP_sha256()) > 0;
}

}  // namespace

CertificateSource self_signed_certificate() {
  const TlsContext context = new_context();
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const Owned<X509> certificate(X509_new(), X509_free);
  require(key && certificate && sign_for_localhost(certificate.get(), key.get()) &&
              SSL_CTX_use_cert_and_key(context.get(), certificate.get(), key.get(), nullptr, 1) == 1,
          "make a self-signed certificate");
  return [context] { return TlsContext(context); };
}

CertificateSource certificate_in(const std::string& folder, std::function<void(bool)> on_load) {
  return [files = std::make_shared<CertificateFiles>(folder, std::move(on_load))] { return files->current(); };
}

}  // namespace reckon
