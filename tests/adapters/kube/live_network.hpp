#pragma once

#include "adapters/kube/live_api.hpp"
#include "adapters/kube/live_prober.hpp"
#include "tests/adapters/kube/scripted_server.hpp"

namespace reckon {

// The parts of a Network, with limits that a test can reach, and calls that wait for their result.
struct LiveNetwork : Telemetry {
  explicit LiveNetwork(ClusterConfig config, ApiLimits limits = {}, Duration plugin_timeout = 60s)
      : credentials(loop, std::move(config), plugin_timeout),
        api(loop, credentials, *this, limits),
        prober(loop, credentials, *this, 2) {}

  void requested(std::string_view /*method*/, int code) override { codes.push_back(code); }

  template <class Result, class Start>
  Result await(Start start) {
    Result result;
    bool ended = false;
    start([&](Result given) {
      result = std::move(given);
      ended = true;
    });
    run_until(loop, [&] { return ended; });
    return result;
  }
  ApiResponse send(const ApiRequest& request = {.path = "/"}) {
    return await<ApiResponse>([&](auto done) { api.send(request, done); });
  }
  Outcome probe(const Effect& effect) {
    return await<Outcome>([&](auto done) { prober.probe(effect, done); });
  }

  std::vector<int> codes;
  EventLoop loop;
  Credentials credentials;
  LiveApi api;
  LiveProber prober;
};

}  // namespace reckon
