#include "adapters/kube/network.hpp"

#include "adapters/kube/live_api.hpp"
#include "adapters/kube/live_prober.hpp"

namespace reckon {

struct Network::Parts {
  Parts(ClusterConfig config, Telemetry& telemetry)
      : credentials(loop, std::move(config)), api(loop, credentials, telemetry), prober(loop, credentials, telemetry) {}

  EventLoop loop;
  Credentials credentials;
  LiveApi api;
  LiveProber prober;
};

Network::Network(ClusterConfig config, Telemetry& telemetry)
    : parts_(std::make_unique<Parts>(std::move(config), telemetry)) {}

Network::~Network() = default;

Loop& Network::loop() { return parts_->loop; }
Api& Network::api() { return parts_->api; }
Prober& Network::prober() { return parts_->prober; }

void Network::run() { parts_->loop.run(); }
void Network::stop() { parts_->loop.stop(); }

}  // namespace reckon
