// Where the API server is and who we are, from a kubeconfig or from the pod's ServiceAccount.
#pragma once

#include <stdexcept>
#include <string>

#include "events/json.hpp"

namespace reckon {

// Its text is one line for the user, naming the file and the cause.
struct ConfigError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// PEM text, or the absolute path of a file that holds it and may be replaced.
struct Pem {
  std::string data;
  std::string file;
};

struct ClusterConfig {
  std::string origin;  // For messages: the kubeconfig's path, or "the pod's ServiceAccount".
  std::string server;  // With any path prefix, and no trailing slash.
  std::string ns;      // The context's or the pod's namespace; may be empty.
  Pem authority;
  bool insecure = false;
  std::string tls_server_name;
  std::string proxy_url;

  Pem certificate;
  Pem key;
  std::string token;
  std::string token_file;
  Json exec;  // The kubeconfig's `exec` entry, with its command resolved.
};

// Takes the first of: `explicit_path`, $KUBECONFIG, the pod's ServiceAccount, ~/.kube/config. Throws ConfigError.
ClusterConfig load_cluster_config(const std::string& explicit_path, const std::string& context = {});

}  // namespace reckon
