// A throw-away Kubernetes on loopback: etcd, kube-apiserver, kube-controller-manager and a stand-in node.
//
// It has deploy/crds and a stand-in for Istio's VirtualService, and two users. "admin" may do anything. "reckon" may
// do what deploy/ grants for Workspaces and Istio, and hold Leases anywhere, so every test also tests those grants.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/e2e/rig/client.hpp"
#include "tests/e2e/rig/files.hpp"
#include "tests/e2e/rig/node.hpp"
#include "tests/e2e/rig/process.hpp"

namespace reckon::rig {

// From the audit log. A request appears just after it was answered; a watch, as soon as it is open.
struct Request {
  std::string user;
  std::string verb;      // get, list, watch, create, update, patch, delete.
  std::string resource;  // "workspaces", or with a subresource "workspaces/status".
  std::string ns;
  std::string name;
  int code = 0;

  bool is_write() const { return verb != "get" && verb != "list" && verb != "watch"; }
};

std::string describe(const std::vector<Request>& requests);  // One a line.

class ControlPlane {
 public:
  using Mark = std::size_t;

  enum class Jobs : std::uint8_t { wait, run };  // Without their controller, Jobs get no pods.

  explicit ControlPlane(Jobs jobs = Jobs::wait);  // Returns when it is ready. Throws RigError.

  Client& client() { return *client_; }  // As "admin".
  Output kubectl(Arguments arguments) const;

  int port() const { return port_; }
  // One self-signed pair for 127.0.0.1. It is its own authority, and also suits a webhook server or a proxy.
  std::string certificate_folder() const { return folder_.path(); }
  std::string certificate_file() const { return folder_ / "tls.crt"; }
  std::string key_file() const { return folder_ / "tls.key"; }

  std::string token(const std::string& user) const;
  ClusterConfig config(const std::string& user) const;
  // Writes a kubeconfig and returns its path. `via_port` is that of a proxy in front of the API server.
  std::string kubeconfig(const std::string& user, int via_port = 0) const;

  // Requests for resources since a mark, by anyone but the administrator and Kubernetes itself.
  Mark mark() const;
  std::vector<Request> requests(Mark since = 0) const;
  std::vector<Request> writes(Mark since = 0) const;  // Leaves out Leases, which a leader renews at rest.

  void kill_api_server();
  void start_api_server();
  void restart_api_server();
  // Drops etcd's history, and restarts the API server to drop its cache: every older resourceVersion then gets 410.
  void compact();

  // Installs a namespaced CRD that takes any content, and waits until it is served.
  void install_stand_in(const std::string& group, const std::string& version, const std::string& kind);

 private:
  void write_credentials() const;
  void start_etcd();
  void await_crd(const Json& definition);
  void grant_reckon();
  void start_controller_manager(Jobs jobs);

  Folder folder_;
  int etcd_port_ = free_port();
  int port_ = free_port();
  std::string secret_;
  std::optional<Process> etcd_;
  std::optional<Process> api_server_;
  std::optional<Process> controller_manager_;
  std::optional<Client> client_;
  std::optional<Node> node_;
};

}  // namespace reckon::rig
