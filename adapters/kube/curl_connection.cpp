#include "adapters/kube/curl_connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace reckon {
namespace {

constexpr long keepalive_idle_seconds = 30;
constexpr long keepalive_interval_seconds = 5;
constexpr int unacknowledged_limit_ms = 45'000;

void set_pem(CURL* handle, CURLoption option, const std::string& pem) {
  curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
  if (!pem.empty()) curl_easy_setopt(handle, option, &blob);
}

// libcurl parses these once for each connection, and reuses a connection only while they stay the same.
void set_tls(CURL* handle, const Access& access) {
  curl_easy_setopt(handle, CURLOPT_SSLVERSION, CURL_SSLVERSION_TLSv1_2);
  if (access.insecure || !access.authority.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(handle, CURLOPT_CAPATH, nullptr);
  }
  curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, access.insecure ? 0L : 1L);
  curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, access.insecure ? 0L : 2L);
  set_pem(handle, CURLOPT_CAINFO_BLOB, access.authority);
  if (!access.proxy.empty()) set_pem(handle, CURLOPT_PROXY_CAINFO_BLOB, access.authority);
  set_pem(handle, CURLOPT_SSLCERT_BLOB, access.certificate);
  set_pem(handle, CURLOPT_SSLKEY_BLOB, access.key);
}

int tune_socket(void* /*unused*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &unacknowledged_limit_ms, sizeof unacknowledged_limit_ms);
  return CURL_SOCKOPT_OK;
}

}  // namespace

void set_connection(CURL* handle, const HttpRequest& request) {
  const Access& access = *request.access;
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);  // Or cancelling would wait for a slow name lookup.
  // Setting both, even to nothing, keeps libcurl from applying its own rules to the environment.
  curl_easy_setopt(handle, CURLOPT_PROXY, access.proxy.c_str());
  curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
  curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, keepalive_idle_seconds);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, keepalive_interval_seconds);
  curl_easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, tune_socket);
  switch (request.connection) {
    case HttpRequest::Connection::shared:
      // Without TLS there is no HTTP/2 to wait for.
      curl_easy_setopt(handle, CURLOPT_PIPEWAIT, access.base_url.starts_with("https:") ? 1L : 0L);
      break;
    case HttpRequest::Connection::raw:
      curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
      curl_easy_setopt(handle, CURLOPT_HTTPPROXYTUNNEL, 1L);
      [[fallthrough]];
    case HttpRequest::Connection::single_use:
      curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
      curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, 1L);
      curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, request.connection == HttpRequest::Connection::raw ? 0L : 1L);
  }
  set_tls(handle, access);
}

}  // namespace reckon
