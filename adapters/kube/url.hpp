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

// Whether a host is a link-local address, in any spelling and also inside an IPv6 address. A name is not looked up.
bool is_link_local(const std::string& host);

struct ProxySettings {
  std::string http;
  std::string https;
  std::string exempt;  // As in NO_PROXY.
};

// The proxy for `target`, by client-go's rules; empty for none. The second reads HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
std::string proxy_for(const Url& target, const ProxySettings& settings);
std::string proxy_from_environment(const Url& target);

}  // namespace reckon
