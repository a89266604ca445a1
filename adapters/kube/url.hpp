// Addresses, and which proxy leads to them.
#pragma once

#include <optional>
#include <string>

namespace reckon {

struct Url {
  std::string scheme;
  std::string host;  // In lower case. An IPv6 address has its brackets.
  std::string port;  // The scheme's own if none was written.
  std::string path;

  std::string authority() const { return host + ":" + port; }
  bool is_http() const { return scheme == "http" || scheme == "https"; }
  bool is_loopback() const;
};

std::optional<Url> parse_url(const std::string& text);

// Puts brackets round an IPv6 address.
std::string url_host(const std::string& host);

// The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for `target`, by client-go's rules; empty for none.
std::string proxy_from_environment(const Url& target);

}  // namespace reckon
