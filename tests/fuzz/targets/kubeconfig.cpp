// YAML, and a kubeconfig written in it. Loading one opens no other file and runs no plugin: that is left to
// Credentials, which this program does not call.
#include "adapters/kube/kubeconfig.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "adapters/kube/files.hpp"
#include "adapters/kube/url.hpp"
#include "events/yaml.hpp"
#include "tests/fuzz/target.hpp"

namespace reckon::fuzz {
namespace {

template <class Error, class Read>
auto unless_refused_in_one_line(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    require(!has_control_character(error.what()), "a refusal is one line of plain text");
    return std::nullopt;
  }
}

std::optional<ClusterConfig> load(std::string_view text) {
  const Descriptor file(checked(::memfd_create("kubeconfig", MFD_CLOEXEC), "memfd_create"));
  require(std::cmp_equal(::write(file.get(), text.data(), text.size()), text.size()), "the input fits in memory");
  return unless_refused_in_one_line<ConfigError>(
      [&] { return load_cluster_config("/proc/self/fd/" + std::to_string(file.get())); });
}

Json as_json(const ClusterConfig& config) {
  return Json::array({config.server, config.ns, config.authority.data, config.authority.file, config.insecure,
                      config.tls_server_name, config.proxy_url, config.certificate.data, config.certificate.file,
                      config.key.data, config.key.file, config.token, config.token_file, config.exec});
}

void check_config(const ClusterConfig& config) {
  const Url server = parse_url(config.server).value_or(Url());
  require(server.is_http() && !config.server.ends_with('/') && !has_control_character(config.server),
          "the server is an address that paths can be added to");
  const bool certified = !config.key.data.empty() || !config.key.file.empty();
  const bool credentials = certified || !config.token.empty() || !config.token_file.empty() || config.exec;
  require(!credentials || server.scheme == "https" || server.is_loopback(), "credentials never travel in the clear");
  require(!config.insecure || (config.authority.data.empty() && config.authority.file.empty()),
          "an authority is never ignored");
  for (const std::string& path : {config.authority.file, config.certificate.file, config.key.file, config.token_file}) {
    require(path.empty() || (path.starts_with('/') && path.find('\0') == std::string::npos), "a path is absolute");
  }
}

void check(std::string_view input) {
  const auto documents = unless_refused_in_one_line<YamlError>([&] { return parse_yaml_documents(input, "input"); });
  const auto config = load(input);
  if (!documents) return require(!config, "a kubeconfig is YAML");
  for (const Json& document : *documents) {
    require(document && Json::from_bytes(document.bytes()) == document, "a document is a value, and not null");
  }
  if (!config) return;
  check_config(*config);
  const std::string text = documents->at(0).dump();
  if (parse_json(text) != documents->at(0)) return;  // It is not all UTF-8.
  const auto again = load(text);
  require(again && as_json(*again) == as_json(*config), "a kubeconfig means the same in JSON");
}

const Target target("kubeconfig", check);

}  // namespace
}  // namespace reckon::fuzz
