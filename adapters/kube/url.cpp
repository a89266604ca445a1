#include "adapters/kube/url.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include "adapters/kube/files.hpp"
#include "events/text.hpp"

namespace reckon {
namespace {

std::string part_of(CURLU* url, CURLUPart part) {
  char* found = nullptr;
  curl_url_get(url, part, &found, CURLU_DEFAULT_PORT);
  const std::unique_ptr<char, decltype(&curl_free)> owner(found, curl_free);
  return found != nullptr ? found : "";
}

// The 4 or 16 bytes of an IP address; empty for a name.
std::string address_bytes(std::string host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  std::array<char, 16> bytes{};
  if (inet_pton(AF_INET, host.c_str(), bytes.data()) == 1) return {bytes.data(), 4};
  if (inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1) return {bytes.data(), 16};
  return {};
}

bool in_network(const std::string& address, const std::string& cidr) {
  const std::size_t slash = cidr.find('/');
  const std::string network = address_bytes(cidr.substr(0, slash));
  std::size_t bits = 0;
  const auto parsed = std::from_chars(cidr.data() + slash + 1, cidr.data() + cidr.size(), bits);
  if (parsed.ec != std::errc() || network.empty() || network.size() != address.size()) return false;
  if (bits > network.size() * 8) return false;
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if (((address[bit / 8] ^ network[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

// Whether one entry of NO_PROXY covers the target.
bool exempts(std::string entry, const Url& target) {
  if (entry == "*") return true;
  const std::string address = address_bytes(target.host);
  if (entry.find('/') != std::string::npos) return in_network(address, entry);
  if (const std::size_t colon = entry.rfind(':'); colon != std::string::npos && address_bytes(entry).empty()) {
    if (entry.substr(colon + 1) != target.port) return false;
    entry.erase(colon);
  }
  if (!address.empty()) return address_bytes(entry) == address;
  if (entry.starts_with("*.")) entry.erase(0, 1);
  if (entry.starts_with('.')) return target.host.ends_with(entry);
  return target.host == entry || target.host.ends_with("." + entry);
}

std::string either_case(const char* name) {
  const std::string value = environment(name);
  return value.empty() ? environment(text::lowered(name).c_str()) : value;
}

}  // namespace

bool Url::is_loopback() const {
  const std::string address = address_bytes(host);
  return host == "localhost" || in_network(address, "127.0.0.0/8") || in_network(address, "::1/128");
}

std::optional<Url> parse_url(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  if (text.find('\0') != std::string::npos) return std::nullopt;
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) return std::nullopt;
  return Url{.scheme = part_of(url.get(), CURLUPART_SCHEME),
             .host = text::lowered(part_of(url.get(), CURLUPART_HOST)),
             .port = part_of(url.get(), CURLUPART_PORT),
             .path = part_of(url.get(), CURLUPART_PATH)};
}

std::string url_host(const std::string& host) {
  return host.find(':') == std::string::npos || host.starts_with('[') ? host : "[" + host + "]";
}

bool is_link_local(const std::string& host) {
  // IPv4's range also as mapped, compatible, NAT64 and 6to4 addresses; and where AWS serves its metadata over IPv6.
  static constexpr std::array networks{"169.254.0.0/16",    "fe80::/10",           "::ffff:169.254.0.0/112",
                                       "::169.254.0.0/112", "64:ff9b::a9fe:0/112", "2002:a9fe::/32",
                                       "fd00:ec2::254/128"};
  std::string bare = host.substr(host.starts_with('[') ? 1 : 0);
  bare.erase(std::min(bare.find_first_of("%]"), bare.size()));
  if (bare.ends_with('.')) bare.pop_back();
  // Resolvers also take octal, hexadecimal and fewer than four parts.
  if (in_addr loose{}; inet_aton(bare.c_str(), &loose) != 0) {
    std::array<char, INET_ADDRSTRLEN> dotted{};
    bare = inet_ntop(AF_INET, &loose, dotted.data(), dotted.size());
  }
  const std::string address = address_bytes(bare);
  return std::any_of(networks.begin(), networks.end(),
                     [&](const char* network) { return in_network(address, network); });
}

std::string proxy_for(const Url& target, const ProxySettings& settings) {
  if (target.is_loopback()) return {};
  for (const std::string& entry : text::split(text::lowered(settings.exempt), ',')) {
    if (exempts(entry, target)) return {};
  }
  return target.scheme == "https" ? settings.https : settings.http;
}

std::string proxy_from_environment(const Url& target) {
  return proxy_for(target, {either_case("HTTP_PROXY"), either_case("HTTPS_PROXY"), either_case("NO_PROXY")});
}

}  // namespace reckon
