#include "adapters/kube/kubeconfig.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "adapters/kube/files.hpp"
#include "adapters/kube/url.hpp"
#include "events/digest.hpp"
#include "events/text.hpp"
#include "events/yaml.hpp"

namespace reckon {
namespace {

namespace fs = std::filesystem;

std::string quoted_name(std::string_view name) { return Json(name).dump(); }

bool is_missing(const std::string& path) { return ::access(path.c_str(), F_OK) != 0 && errno == ENOENT; }

// A map in a kubeconfig, which knows where it came from.
struct Section {
  std::string file;
  std::string title;  // As in `cluster "kind"`; empty for the whole file.
  Json fields;

  [[noreturn]] void refuse(const std::string& cause) const {
    throw ConfigError(fmt::format("{}: {}{}{}", file, title, title.empty() ? "" : ": ", cause));
  }

  Json field(std::string_view name, Json::Type type, std::string_view expected) const {
    Json value = fields[name];
    if (value && value.type() != type) refuse(fmt::format("{} must be {}", name, expected));
    return value;
  }
  std::string text(std::string_view name) const {
    std::string value = field(name, Json::Type::string, "text; quote it").string();
    // The system and libcurl would take it to end there, and so use another file or name than was written.
    if (value.find('\0') != std::string::npos) refuse(fmt::format("{} has a NUL character", name));
    return value;
  }
  bool flag(std::string_view name) const { return field(name, Json::Type::boolean, "true or false").boolean(); }
  Json list(std::string_view name) const { return field(name, Json::Type::array, "a list"); }
  Json map(std::string_view name) const { return field(name, Json::Type::object, "a map"); }

  std::string path(std::string_view name) const {
    const std::string written = text(name);
    return written.empty() ? "" : (fs::absolute(file).parent_path() / written).lexically_normal().string();
  }

  Pem pem(const std::string& name) const {
    const std::optional<std::string> data = base64_decode(text(name + "-data"));
    if (!data) refuse(name + "-data is not base64");
    Pem result{*data, path(name)};
    if (!result.data.empty() && !result.file.empty()) refuse(fmt::format("give {0} or {0}-data, not both", name));
    return result;
  }
};

bool is_given(const Pem& pem) { return !pem.data.empty() || !pem.file.empty(); }

Section read_kubeconfig(const std::string& path) {
  std::vector<Json> documents;
  try {
    documents = parse_yaml_documents(read_config_file(path, max_yaml_mib), path);
  } catch (const YamlError& error) {
    throw ConfigError(error.what());
  }
  Section whole{path, "", documents.empty() ? Json::object() : documents.front()};
  if (documents.size() > 1) whole.refuse("a kubeconfig is one document; list several files in KUBECONFIG instead");
  if (!whole.fields.is_object()) whole.refuse("not a kubeconfig: expected a map with clusters, users and contexts");
  const std::string kind = whole.text("kind");
  if (!kind.empty() && kind != "Config") whole.refuse("not a kubeconfig: its kind is " + quoted_name(kind));
  return whole;
}

// Several files as one: the first to define a name wins, whole.
class Kubeconfigs {
 public:
  explicit Kubeconfigs(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
      files_.push_back(read_kubeconfig(path));
      all_.file += (all_.file.empty() ? "" : ":") + path;
    }
  }

  std::string current_context() const {
    for (const Section& file : files_) {
      if (std::string name = file.text("current-context"); !name.empty()) return name;
    }
    all_.refuse("current-context is not set; choose one with `kubectl config use-context`");
  }

  Section find(const std::string& kind, const std::string& name) const {
    for (const Section& file : files_) {
      std::optional<Section> found;
      for (const Json& item : file.list(kind + "s").items()) {
        if (!item.is_object()) file.refuse(fmt::format("each entry of {}s must be a map", kind));
        if (Section{file.file, kind + "s", item}.text("name") != name) continue;
        const Section entry{file.file, fmt::format("{} {}", kind, quoted_name(name)), item};
        if (found) entry.refuse("it is defined twice");
        found = Section{entry.file, entry.title, entry.map(kind)};
      }
      if (found) return *found;
    }
    all_.refuse(fmt::format("there is no {} named {}", kind, quoted_name(name)));
  }

 private:
  std::vector<Section> files_;
  Section all_;
};

Url read_cluster(const Section& cluster, ClusterConfig& config) {
  config.authority = cluster.pem("certificate-authority");
  config.insecure = cluster.flag("insecure-skip-tls-verify");
  if (config.insecure && is_given(config.authority)) {
    cluster.refuse("give a certificate authority or insecure-skip-tls-verify, not both");
  }
  config.tls_server_name = cluster.text("tls-server-name");
  config.proxy_url = cluster.text("proxy-url");
  const Url proxy = parse_url(config.proxy_url).value_or(Url());
  if (!config.proxy_url.empty() && !proxy.is_http() && proxy.scheme != "socks5") {
    cluster.refuse("proxy-url must be an http, https or socks5 URL");
  }

  config.server = cluster.text("server");
  if (config.server.empty()) cluster.refuse("server is missing");
  if (config.server.find("://") == std::string::npos) {
    config.server.insert(0, config.insecure || is_given(config.authority) ? "https://" : "http://");
  }
  Url url = parse_url(config.server).value_or(Url());
  if (!url.is_http() || config.server.find_first_of("?#") != std::string::npos) {
    cluster.refuse(fmt::format("server {} is not an http or https address", quoted_name(cluster.text("server"))));
  }
  config.server.replace(0, url.scheme.size(), url.scheme);
  config.server.erase(config.server.find_last_not_of('/') + 1);
  return url;
}

Json read_plugin(const Section& exec, const Section& cluster) {
  const std::string version = exec.text("apiVersion");
  if (version != "client.authentication.k8s.io/v1" && version != "client.authentication.k8s.io/v1beta1") {
    exec.refuse("apiVersion must be client.authentication.k8s.io/v1 or v1beta1");
  }
  const std::string mode = exec.text("interactiveMode");
  if (mode != "Never" && mode != "IfAvailable" && !(mode.empty() && version.ends_with("beta1"))) {
    exec.refuse("interactiveMode must be Never or IfAvailable, since an operator has no terminal");
  }
  for (const Json& argument : exec.list("args").items()) {
    if (!argument.is_string()) exec.refuse("each of args must be text; quote it");
  }
  for (const Json& item : exec.list("env").items()) {
    const bool valid = !item["name"].str().empty() && item["value"].or_else("").is_string();
    if (!valid) exec.refuse("each of env needs a name, and a value that is text");
  }
  const std::string command = exec.text("command");
  if (command.empty()) exec.refuse("command is missing");
  const Json extension = cluster.list("extensions").find("name", "client.authentication.k8s.io/exec");
  return exec.fields.with("command", command.find('/') == std::string::npos ? command : exec.path("command"))
      .with("clusterConfig", extension["extension"]);
}

void read_user(const Section& user, const Section& cluster, ClusterConfig& config) {
  for (const char* name : {"auth-provider", "username", "password", "as", "as-uid", "as-groups", "as-user-extra"}) {
    if (user.fields[name].empty()) continue;
    user.refuse(fmt::format("{} is not supported; use a token, a client certificate or an exec plugin", name));
  }
  config.certificate = user.pem("client-certificate");
  config.key = user.pem("client-key");
  if (is_given(config.certificate) != is_given(config.key)) {
    user.refuse("client-certificate and client-key must be given together");
  }
  config.token = user.text("token");
  config.token_file = user.path("tokenFile");
  if (const Json exec = user.map("exec")) config.exec = read_plugin({user.file, user.title + ": exec", exec}, cluster);
}

ClusterConfig from_kubeconfigs(const std::vector<std::string>& paths, const std::string& context_name) {
  const Kubeconfigs files(paths);
  const Section context = files.find("context", context_name.empty() ? files.current_context() : context_name);
  if (context.text("cluster").empty()) context.refuse("cluster is missing");
  const Section cluster = files.find("cluster", context.text("cluster"));
  ClusterConfig config{.origin = context.file, .ns = context.text("namespace")};
  const Url server = read_cluster(cluster, config);
  // Credentials never cross a network in the clear.
  const bool confidential = server.scheme == "https" || server.is_loopback();
  if (const std::string user = context.text("user"); confidential && !user.empty()) {
    read_user(files.find("user", user), cluster, config);
  }
  return config;
}

std::optional<ClusterConfig> from_service_account() {
  const std::string host = environment("KUBERNETES_SERVICE_HOST");
  const std::string port = environment("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) return std::nullopt;
  const std::string moved = environment("RECKON_SERVICE_ACCOUNT_DIR");
  const fs::path mount = fs::absolute(moved.empty() ? "/var/run/secrets/kubernetes.io/serviceaccount" : moved);
  ClusterConfig config{.origin = "the pod's ServiceAccount",
                       .server = fmt::format("https://{}:{}", url_host(host), port),
                       .authority = {.file = mount / "ca.crt"},
                       .token_file = mount / "token"};
  if (!is_missing(mount / "namespace")) config.ns = text::trimmed(read_config_file(mount / "namespace", 1));
  return config;
}

}  // namespace

ClusterConfig load_cluster_config(const std::string& explicit_path, const std::string& context) {
  if (!explicit_path.empty()) return from_kubeconfigs({explicit_path}, context);
  const std::string listed = environment("KUBECONFIG");
  if (auto paths = text::split(listed, ':'); !paths.empty()) {
    std::erase_if(paths, is_missing);
    if (paths.empty()) throw ConfigError("KUBECONFIG names no file that exists: " + listed);
    return from_kubeconfigs(paths, context);
  }
  // A pod without a token, or a user who names a context, means the kubeconfig at home.
  const std::optional<ClusterConfig> pod = context.empty() ? from_service_account() : std::nullopt;
  if (pod && !is_missing(pod->token_file)) return *pod;
  const std::string home = environment("HOME") + "/.kube/config";
  if (!is_missing(home)) return from_kubeconfigs({home}, context);
  if (pod) throw ConfigError(fmt::format("the pod has no {}; set automountServiceAccountToken", pod->token_file));
  throw ConfigError(fmt::format("no cluster to connect to: pass --kubeconfig, set KUBECONFIG or create {}", home));
}

}  // namespace reckon
