#include "adapters/http/webhook_server.hpp"

#include "adapters/http/admission_review.hpp"

namespace reckon {
namespace {

constexpr int threads = 4;  // A review may wait for a live read.

Reply reply_to(std::string_view body, const AdmissionHook& hook, Lookup& lookup) {
  try {
    return {200, answer_review(body, hook, lookup).dump(), "application/json"};
  } catch (const JsonError& error) {
    return {400, std::string(error.what()) + '\n'};
  }
}

std::vector<Route> routes_for(const std::vector<AdmissionHook>& hooks, Lookup& lookup, Metrics& metrics) {
  std::vector<Route> routes;
  for (const AdmissionHook& hook : hooks) {
    const std::string path(hook.path);
    const auto answer = [hook, path, &lookup, &metrics](const ServedRequest& request) {
      const auto start = std::chrono::steady_clock::now();
      metrics.webhook_began(path);
      Reply reply = reply_to(request.body, hook, lookup);
      metrics.webhook_ended(path, reply.code, std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - start));
      return reply;
    };
    routes.push_back({"POST", path, answer, WebhookServer::max_body_bytes});
  }
  return routes;
}

}  // namespace

WebhookServer::WebhookServer(const WebhookOptions& options, const std::vector<AdmissionHook>& hooks, Lookup& lookup,
                             Metrics& metrics)
    : server_({.purpose = "webhooks",
               .address = options.address,
               .routes = routes_for(hooks, lookup, metrics),
               .certificate = certificate_in(options.certificate_folder,
                                             [&metrics](bool succeeded) { metrics.certificate_read(succeeded); }),
               .threads = threads}) {}

}  // namespace reckon
