#include "adapters/kube/credentials.hpp"

#include <fmt/core.h>

#include "adapters/kube/log.hpp"
#include "adapters/kube/url.hpp"
#include "events/digest.hpp"
#include "events/text.hpp"

namespace reckon {
namespace {

constexpr Duration file_lifetime = 60s;
constexpr std::size_t file_limit_mib = 4;
constexpr std::size_t plugin_output_limit = 1U << 20U;

std::string read_pem(const Pem& pem, std::string_view label, std::string_view what) {
  if (pem.file.empty() && pem.data.empty()) return {};
  std::string text = pem.file.empty() ? pem.data : read_config_file(pem.file, file_limit_mib);
  // The closing line, so that a file caught half written is refused too.
  const std::size_t end = text.rfind("-----END ");
  if (end == std::string::npos || text.find(fmt::format("{}-----", label)) == std::string::npos) {
    throw ConfigError(fmt::format("the {}{}{} is not in PEM form", what, pem.file.empty() ? "" : " in ", pem.file));
  }
  return text;
}

// A token goes into a header, where a line break would start another.
std::string checked_token(std::string_view text) {
  const std::string_view token = text::trimmed(text);
  if (std::any_of(token.begin(), token.end(), [](unsigned char byte) { return byte < ' ' || byte > '~'; })) {
    throw ConfigError("the token holds a line break or another character that a header cannot carry");
  }
  return std::string(token);
}

Access route_to(const ClusterConfig& config) {
  const std::optional<Url> url = parse_url(config.server);
  if (!url || !url->is_http()) throw ConfigError(fmt::format("the server {} is not a URL", Json(config.server).dump()));
  Access route{.base_url = config.server, .insecure = config.insecure};
  route.proxy = config.proxy_url.empty() ? proxy_from_environment(*url) : config.proxy_url;
  // client-go lets a SOCKS proxy resolve names.
  if (route.proxy.starts_with("socks5://")) route.proxy.insert(std::string_view("socks5").size(), "h");
  route.headers.push_back("Host: " + url->authority());
  // libcurl verifies the name in the URL, so that name goes there and the real one is dialled.
  if (!config.tls_server_name.empty() && url->scheme == "https") {
    route.base_url =
        fmt::format("https://{}:{}{}", url_host(config.tls_server_name), url->port, url->path == "/" ? "" : url->path);
    route.connect_to = url->authority();
  }
  return route;
}

Json plugin_request(const ClusterConfig& config, const std::string& authority) {
  const auto optional = [](const std::string& text) { return Json(text).unless_empty(); };
  const Json cluster = Json::object({{"server", config.server},
                                     {"tls-server-name", optional(config.tls_server_name)},
                                     {"insecure-skip-tls-verify", config.insecure ? Json(true) : Json()},
                                     {"certificate-authority-data", optional(base64_encode(authority))},
                                     {"proxy-url", optional(config.proxy_url)},
                                     {"config", config.exec["clusterConfig"]}});
  const Json spec = Json::object(
      {{"interactive", false}, {"cluster", config.exec["provideClusterInfo"].boolean() ? cluster : Json()}});
  return Json::object({{"apiVersion", config.exec["apiVersion"]}, {"kind", "ExecCredential"}, {"spec", spec}});
}

}  // namespace

Credentials::Credentials(EventLoop& loop, ClusterConfig config, Duration plugin_timeout)
    : loop_(loop), config_(std::move(config)), plugin_timeout_(plugin_timeout) {
  try {
    route_ = route_to(config_);
    from_files_ = read_files();
  } catch (const ConfigError& error) {
    throw ConfigError(fmt::format("{}: {}", config_.origin, error.what()));
  }
  files_fresh_until_ = loop_.uptime() + file_lifetime;
  if (!from_files_.token.empty() || !from_files_.certificate.empty()) config_.exec = {};
  publish();
}

void Credentials::get(Ready ready) {
  if (loop_.uptime() >= files_fresh_until_) reread_files();
  if (!config_.exec || loop_.now() < plugin_fresh_until_) return ready(Snapshot(current_), {});
  waiting_.push_back(std::move(ready));
  if (!plugin_) run_plugin();
}

void Credentials::refused(const Snapshot& used) {
  if (used != current_) return;
  files_fresh_until_ = {};
  plugin_fresh_until_ = {};
}

Credentials::Secrets Credentials::read_files() const {
  const bool in_file = !config_.token_file.empty();
  std::string token = checked_token(in_file ? read_config_file(config_.token_file, file_limit_mib) : config_.token);
  if (in_file && token.empty()) throw ConfigError(fmt::format("the token file {} is empty", config_.token_file));
  return {.authority = read_pem(config_.authority, "CERTIFICATE", "certificate authority"),
          .certificate = read_pem(config_.certificate, "CERTIFICATE", "client certificate"),
          .key = read_pem(config_.key, "PRIVATE KEY", "client key"),
          .token = std::move(token)};
}

void Credentials::reread_files() {
  files_fresh_until_ = loop_.uptime() + file_lifetime;
  try {
    const Secrets fresh = read_files();
    if (std::exchange(from_files_, fresh) != fresh) publish();
  } catch (const ConfigError& error) {
    log::warn("keeping the last good credentials", {{"cause", error.what()}});
  }
}

void Credentials::run_plugin() {
  Subprocess::Command command{
      .arguments = {config_.exec["command"].string()}, .timeout = plugin_timeout_, .output_limit = plugin_output_limit};
  for (const Json& argument : config_.exec["args"].items()) command.arguments.push_back(argument.string());
  for (const Json& variable : config_.exec["env"].items()) {
    command.variables.push_back(fmt::format("{}={}", variable["name"].str(), variable["value"].str()));
  }
  command.variables.push_back("KUBERNETES_EXEC_INFO=" + plugin_request(config_, from_files_.authority).dump());
  plugin_ = std::make_unique<Subprocess>(
      loop_, std::move(command),
      [this](const std::string& output, const std::string& error) { plugin_ended(output, error); });
}

void Credentials::plugin_ended(const std::string& output, std::string error) {
  plugin_.reset();
  try {
    if (error.empty()) accept_plugin_output(output);
  } catch (const ConfigError& refusal) {
    error = fmt::format("gave no usable credential: {}", refusal.what());
  }
  if (!error.empty()) error = fmt::format("the credential plugin {} {}", config_.exec["command"].str(), error);
  const Snapshot access = error.empty() ? current_ : nullptr;
  for (const Ready& ready : std::exchange(waiting_, {})) ready(access, error);
}

// No message quotes the output, which may hold a secret.
void Credentials::accept_plugin_output(const std::string& output) {
  Json answer;
  try {
    answer = parse_json(output);
  } catch (const JsonError&) {
    throw ConfigError("its output is not JSON");
  }
  if (answer["kind"].str() != "ExecCredential" || answer["apiVersion"] != config_.exec["apiVersion"]) {
    throw ConfigError(fmt::format("its output is not an ExecCredential of {}", config_.exec["apiVersion"].str()));
  }
  const Json status = answer["status"];
  Secrets secrets{.certificate = read_pem({status["clientCertificateData"].string()}, "CERTIFICATE", "certificate"),
                  .key = read_pem({status["clientKeyData"].string()}, "PRIVATE KEY", "key"),
                  .token = checked_token(status["token"].str())};
  if (secrets.certificate.empty() != secrets.key.empty() || (secrets.token.empty() && secrets.key.empty())) {
    throw ConfigError("its status needs a token, or a certificate and a key");
  }
  const Json expiry = status["expirationTimestamp"];
  const std::optional<Instant> fresh_until = expiry ? parse_time(expiry.str()) : Instant::max();
  if (!fresh_until) throw ConfigError("its expirationTimestamp is not a time");
  plugin_fresh_until_ = *fresh_until;
  from_plugin_ = std::move(secrets);
  publish();
}

void Credentials::publish() {
  const Secrets& identity = config_.exec ? from_plugin_ : from_files_;
  Access access = route_;
  access.authority = from_files_.authority;
  access.certificate = identity.certificate;
  access.key = identity.key;
  if (!identity.token.empty()) access.headers.push_back("Authorization: Bearer " + identity.token);
  current_ = std::make_shared<const Access>(std::move(access));
}

}  // namespace reckon
