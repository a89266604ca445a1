#include "adapters/kube/download.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "adapters/kube/files.hpp"
#include "adapters/kube/kubeconfig.hpp"
#include "adapters/kube/url.hpp"
#include "events/digest.hpp"
#include "events/text.hpp"

namespace reckon {
namespace {

constexpr std::size_t max_authorities_mib = 4;
constexpr std::string_view link_local_refusal =
    "it leads to a link-local address, which only --allow-link-local-downloads allows";

// libcurl would refuse the whole bundle for one entry that is something else.
std::string certificates_in(std::string_view text) {
  constexpr std::string_view first_line = "-----BEGIN CERTIFICATE-----";
  constexpr std::string_view last_line = "-----END CERTIFICATE-----";
  std::string bundle;
  for (std::size_t end = text.find(last_line); end != std::string_view::npos; end = text.find(last_line)) {
    if (const std::size_t begin = text.rfind(first_line, end); begin != std::string_view::npos) {
      const std::string_view encoded = text.substr(begin + first_line.size(), end - begin - first_line.size());
      // DER begins with the tag of a sequence.
      if (base64_decode(encoded).value_or("").starts_with('\x30'))
        bundle += fmt::format("{}\n{}\n{}\n", first_line, text::trimmed(encoded), last_line);
    }
    text.remove_prefix(end + last_line.size());
  }
  return bundle;
}

std::string certificates_at(const std::string& path) {
  try {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error) ? certificates_in(read_config_file(path, max_authorities_mib))
                                                         : "";
  } catch (const ConfigError&) {
    return {};  // The download fails if it needed them.
  }
}

// Read each time, since a mounted bundle is renewed in place.
std::string authorities_from_environment() {
  std::string bundle = certificates_at(environment("SSL_CERT_FILE"));
  for (const std::string& folder : text::split(environment("SSL_CERT_DIR"), ':')) {
    std::error_code error;
    for (std::filesystem::directory_iterator file(folder, error), end; file != end; file.increment(error))
      bundle += certificates_at(file->path());
  }
  return bundle;
}

// The time that a connection took to fail would make each message differ from the last.
std::string without_timing(std::string error) {
  const std::size_t begin = error.find(" after ");
  const std::size_t end = error.find(" ms", begin);
  return end == std::string::npos ? error : error.erase(begin, end + 3 - begin);
}

Outcome refused(std::string_view message) { return {.reason = "Refused", .message = std::string(message)}; }

}  // namespace

std::string download_refusal(const Json& rules, const std::string& url) {
  const Url server = parse_url(url).value_or(Url());
  if (!server.is_http()) return "it does not lead to a valid http or https URL";
  return !rules["linkLocal"].boolean() && is_link_local(server.host) ? std::string(link_local_refusal) : "";
}

HttpRequest download_request(const Json& rules, const std::string& url) {
  const Url server = parse_url(url).value_or(Url());
  const Json proxy = rules["proxy"];
  const ProxySettings settings{proxy["httpProxy"].string(), proxy["httpsProxy"].string(), proxy["noProxy"].string()};
  Access access{.base_url = url, .proxy = proxy ? proxy_for(server, settings) : proxy_from_environment(server)};
  access.authority = authorities_from_environment();
  for (const Json& text : rules["authorities"].items()) access.authority += certificates_in(text.str());
  if (!access.authority.empty()) access.authority += certificates_at(system_authorities_path());
  // A proxy is the administrator's choice, and looks up names by itself.
  if (access.proxy.empty() && !rules["linkLocal"].boolean()) access.bars = is_link_local;
  return {.access = std::make_shared<const Access>(std::move(access)),
          .body_limit = static_cast<std::size_t>(rules["maxBytes"].integer()),
          .connection = HttpRequest::Connection::single_use};
}

Outcome download_outcome(const Json& rules, const HttpResponse& response) {
  if (!response.redirect.empty())
    return refused(fmt::format("it redirects more than {} times", rules["maxRedirects"].integer()));
  if (response.code != 0 && response.code != 200) return {.code = response.code};
  if (response.oversized) return refused(response.error);
  if (response.code == 0 && response.barred) return refused(link_local_refusal);
  if (!response.error.empty()) return {.reason = "Failed", .message = without_timing(response.error)};
  return {.code = response.code, .result = Json::object({{"output", response.body}})};
}

}  // namespace reckon
