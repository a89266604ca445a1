#include "adapters/kube/url.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>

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

std::string proxy_from_environment(const Url& target) {
  if (target.is_loopback()) return {};
  for (const std::string& entry : text::split(text::lowered(either_case("NO_PROXY")), ',')) {
    if (exempts(entry, target)) return {};
  }
  return either_case(target.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
}

}  // namespace reckon
