#pragma once

#include <memory>

#include "actors/engine/ports.hpp"
#include "actors/engine/telemetry.hpp"
#include "adapters/kube/kubeconfig.hpp"

namespace reckon {

// The real loop, and the real API server and probes on it, through libcurl.
class Network {
 public:
  Network(ClusterConfig config, Telemetry& telemetry);  // Throws ConfigError.
  ~Network();

  Loop& loop();
  Api& api();
  Prober& prober();

  void run();   // Until `stop`. It may be called again afterwards.
  void stop();  // From any thread.

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace reckon
