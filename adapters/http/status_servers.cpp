#include "adapters/http/status_servers.hpp"

#include "adapters/http/listener.hpp"

namespace reckon {
namespace {

std::vector<Route> health_routes(StatusServers::Unreadiness unreadiness) {
  const auto liveness = [](const ServedRequest& /*request*/) { return Reply{200, "ok"}; };
  const auto readiness = [unreadiness = std::move(unreadiness)](const ServedRequest& /*request*/) {
    const std::string reason = unreadiness();
    return reason.empty() ? Reply{200, "ok"} : Reply{503, reason};
  };
  return {{"GET", "/healthz", liveness}, {"GET", "/readyz", readiness}};
}

Route metrics_route(const Metrics& metrics) {
  return {"GET", "/metrics", [&metrics](const ServedRequest& /*request*/) {
            return Reply{200, metrics.render(), "text/plain; version=0.0.4; charset=utf-8"};
          }};
}

}  // namespace

StatusServers::StatusServers(const StatusOptions& options, const Metrics& metrics, Unreadiness unreadiness) {
  const bool shared = options.health_address == options.metrics_address;
  if (!is_off(options.health_address)) {
    if (shared && options.metrics_secure) {
      throw ServeError("metrics over TLS need an address of their own, but health probes are on " +
                       options.health_address + " too");
    }
    std::vector<Route> routes = health_routes(std::move(unreadiness));
    if (shared) routes.push_back(metrics_route(metrics));
    health_.emplace(ServerOptions{"health probes", options.health_address, std::move(routes)});
    if (shared) shared_port_ = health_->port();
  }
  if (!is_off(options.metrics_address) && !shared) {
    metrics_.emplace(ServerOptions{.purpose = "metrics",
                                   .address = options.metrics_address,
                                   .routes = {metrics_route(metrics)},
                                   .certificate = options.metrics_secure ? self_signed_certificate() : nullptr});
  }
}

}  // namespace reckon
