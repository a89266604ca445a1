#include "tests/e2e/rig/control_plane.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "events/digest.hpp"
#include "events/yaml.hpp"
#include "tests/e2e/rig/webhooks.hpp"

namespace reckon::rig {
namespace {

constexpr const char* audit_policy = R"(
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, userGroups: ["system:masters"]}
  - {level: Metadata}
)";

constexpr const char* kubeconfig_text = R"(
apiVersion: v1
kind: Config
current-context: rig
contexts: [{{name: rig, context: {{cluster: rig, user: rig}}}}]
clusters: [{{name: rig, cluster: {{server: "https://{}", certificate-authority: {}}}}}]
users: [{{name: rig, user: {{token: "{}"}}}}]
)";

constexpr const char* stand_in_text = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {3}.{0}}}
spec:
  group: {0}
  scope: Namespaced
  names: {{kind: {2}, plural: {3}}}
  versions:
    - name: {1}
      served: true
      storage: true
      schema:
        openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}
)";

constexpr const char* grant_text = R"(
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{name: rig-reckon}}
rules: {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{name: rig-reckon}}
roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rig-reckon}}
subjects: [{{apiGroup: rbac.authorization.k8s.io, kind: User, name: reckon}}]
)";

Request to_request(const Json& entry) {
  const Json object = entry["objectRef"];
  const std::string subresource = object["subresource"].string();
  return {entry.get("user.username").string(),
          entry["verb"].string(),
          object["resource"].string() + (subresource.empty() ? "" : "/" + subresource),
          object["namespace"].string(),
          object["name"].string(),
          static_cast<int>(entry.get("responseStatus.code").integer())};
}

}  // namespace

std::string describe(const std::vector<Request>& requests) {
  std::string text;
  for (const Request& request : requests) {
    text += fmt::format("{} {} {}/{}: {}\n", request.verb, request.resource, request.ns, request.name, request.code);
  }
  return text;
}

ControlPlane::ControlPlane(Jobs jobs) : secret_(output_of({"openssl", "rand", "-hex", "16"})) {
  write_credentials();
  client_.emplace(config("admin"));
  start_etcd();
  start_api_server();
  for (const char* file : {"deploy/crds/workspaces.yaml", "deploy/crds/workspacekinds.yaml"}) {
    await_crd(client_->apply_file(source_path(file)).at(0));
  }
  install_stand_in("networking.istio.io", "v1", "VirtualService");
  grant_reckon();
  // After the CRDs, since its garbage collector looks for new ones only twice a minute.
  start_controller_manager(jobs);
  node_.emplace(config("admin"));
}

Output ControlPlane::kubectl(Arguments arguments) const {
  arguments.insert(arguments.begin(), "kubectl");
  return run(arguments, {{"KUBECONFIG", kubeconfig("admin")}, {"HOME", folder_.path()}});
}

std::string ControlPlane::token(const std::string& user) const { return hmac_sha256_hex(secret_, user); }

ClusterConfig ControlPlane::config(const std::string& user) const {
  return {.origin = "the rig",
          .server = "https://" + loopback(port_),
          .authority = {.file = certificate_file()},
          .token = token(user)};
}

std::string ControlPlane::kubeconfig(const std::string& user, int via_port) const {
  const int port = via_port != 0 ? via_port : port_;
  std::string path = folder_ / fmt::format("{}-{}.kubeconfig", user, port);
  write_file(path, fmt::format(kubeconfig_text, loopback(port), Json(certificate_file()).dump(), token(user)));
  return path;
}

ControlPlane::Mark ControlPlane::mark() const { return file_size(folder_ / "audit.log"); }

std::vector<Request> ControlPlane::requests(Mark since) const {
  std::vector<Request> found;
  const std::string log = read_file(folder_ / "audit.log", since);
  for (const std::string_view line : whole_lines(log)) {
    if (!line.starts_with(R"({"kind":"Event")")) continue;  // The mark fell within this line.
    const Json entry = parse_json(line);
    // A watch is logged twice, when it opens and when it ends.
    const bool is_stream = entry["verb"] == "watch" || entry.get("objectRef.subresource") == "exec";
    if (entry["objectRef"] && (entry["stage"] == "ResponseStarted") == is_stream) found.push_back(to_request(entry));
  }
  return found;
}

std::vector<Request> ControlPlane::writes(Mark since) const {
  std::vector<Request> found = requests(since);
  std::erase_if(found, [](const Request& request) { return !request.is_write() || request.resource == "leases"; });
  return found;
}

void ControlPlane::write_credentials() const {
  make_certificate(folder_.path());
  write_file(folder_ / "tokens.csv",
             fmt::format("{},admin,admin,system:masters\n{},reckon,reckon\n", token("admin"), token("reckon")));
  write_file(folder_ / "audit.yaml", audit_policy);
}

void ControlPlane::start_etcd() {
  const std::string clients = "http://" + loopback(etcd_port_);
  const std::string peers = "http://" + loopback(free_port());
  const Arguments command = {"etcd",
                             "--data-dir=" + folder_ / "etcd",
                             "--unsafe-no-fsync",
                             "--listen-client-urls=" + clients,
                             "--advertise-client-urls=" + clients,
                             "--listen-peer-urls=" + peers,
                             "--initial-advertise-peer-urls=" + peers,
                             "--initial-cluster=default=" + peers};
  // Without the variable, etcd 3.4 refuses to start on Arm.
  etcd_.emplace(command, Environment{{"ETCD_UNSUPPORTED_ARCH", "arm64"}}, folder_ / "etcd.log");
  eventually("etcd is healthy", [this] {
    etcd_->require_running();
    return http_get(etcd_port_, "/health").code == 200;
  });
}

void ControlPlane::kill_api_server() { api_server_.reset(); }

void ControlPlane::start_api_server() {
  const Arguments command = {"kube-apiserver",
                             "--etcd-servers=http://" + loopback(etcd_port_),
                             "--bind-address=127.0.0.1",
                             "--advertise-address=127.0.0.1",
                             "--endpoint-reconciler-type=none",  // It would refuse a loopback address.
                             "--secure-port=" + std::to_string(port_),
                             "--tls-cert-file=" + certificate_file(),
                             "--tls-private-key-file=" + key_file(),
                             "--token-auth-file=" + folder_ / "tokens.csv",
                             "--authorization-mode=RBAC",
                             "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
                             "--service-account-issuer=https://localhost",
                             "--service-account-key-file=" + certificate_file(),
                             "--service-account-signing-key-file=" + key_file(),
                             "--service-cluster-ip-range=127.128.0.0/16",  // A call to a Service stays on loopback.
                             "--audit-policy-file=" + folder_ / "audit.yaml",
                             "--audit-log-path=" + folder_ / "audit.log",
                             "--audit-log-maxsize=10000"};
  api_server_.emplace(command, Environment{}, folder_ / "kube-apiserver.log");
  eventually("kube-apiserver is ready", [this] {
    api_server_->require_running();
    return client_->send({.path = "/readyz"}).code == 200;
  });
}

void ControlPlane::restart_api_server() {
  kill_api_server();
  start_api_server();
}

void ControlPlane::compact() {
  Client etcd({.server = "http://" + loopback(etcd_port_)});
  // A write of our own makes sure that the newest revision is one that no watcher has seen.
  const Json written = etcd.call("POST", "/v3/kv/put", Json::object({{"key", base64_encode("/rig")}}));
  etcd.call("POST", "/v3/kv/compaction", Json::object({{"revision", written.get("header.revision")}}));
  restart_api_server();
}

void ControlPlane::install_stand_in(const std::string& group, const std::string& version, const std::string& kind) {
  std::string plural = kind + "s";
  std::transform(plural.begin(), plural.end(), plural.begin(), [](unsigned char c) { return std::tolower(c); });
  await_crd(client_->apply_yaml(fmt::format(stand_in_text, group, version, kind, plural)).at(0));
}

void ControlPlane::await_crd(const Json& definition) {
  const std::string kind = definition.get("spec.names.kind").string();
  eventually(kind + " is served", [&] { return client_->send({.path = client_->path({kind, "", ""})}).code == 200; });
}

void ControlPlane::grant_reckon() {
  Items rules;
  for (const std::string part : {"base", "components/workspaces", "components/istio"}) {
    const std::string path = source_path("deploy/" + part + "/rbac.yaml");
    for (const Json& object : parse_yaml_documents(read_file(path), path)) {
      for (const Json& rule : object["rules"].items()) rules.push_back(rule);
    }
  }
  client_->apply_yaml(fmt::format(grant_text, Json(rules).dump()));
}

void ControlPlane::start_controller_manager(Jobs jobs) {
  const Arguments command = {"kube-controller-manager",
                             "--kubeconfig=" + kubeconfig("admin"),
                             "--secure-port=0",
                             "--leader-elect=false",
                             "--controllers=garbagecollector,namespace,pvc-protection,serviceaccount",
                             "--controllers=deployment,replicaset,statefulset",
                             jobs == Jobs::run ? "--controllers=job" : "--controllers=-job",
                             "--kube-api-qps=500",
                             "--kube-api-burst=1000"};
  controller_manager_.emplace(command, Environment{}, folder_ / "kube-controller-manager.log");
  eventually("kube-controller-manager is at work", [this] {
    controller_manager_->require_running();
    return !client_->get(Key("ServiceAccount/default/default")).is_null();
  });
}

}  // namespace reckon::rig
