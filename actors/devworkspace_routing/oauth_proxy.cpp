#include "actors/devworkspace_routing/oauth_proxy.hpp"

#include <fmt/core.h>

#include "events/object.hpp"

namespace reckon::devworkspace::routing {
namespace {

Json arguments(const Guard& guard, std::string_view ns) {
  const Json review = Json::object({{"namespace", ns}, {"resource", "pods/exec"}, {"verb", "create"}});
  return Json::array({
      "--provider=openshift",
      fmt::format("--https-address=:{}", guard.port),
      "--http-address=",
      fmt::format("--upstream={}://localhost:{}", guard.guarded_speaks_tls ? "https" : "http", guard.guarded_port),
      "--tls-cert=/etc/tls/private/tls.crt",
      "--tls-key=/etc/tls/private/tls.key",
      "--cookie-secret-file=/etc/tls/private/tls.key",
      "--openshift-service-account=$(SERVICE_ACCOUNT)",
      "--openshift-sar=" + review.dump(),
  });
}

Json sidecar(const Guard& guard, std::string_view ns, std::string_view image, const Json& volume) {
  // A routing does not know its workspace's config, which may name the ServiceAccount.
  static const Json common = parse_json(R"({"terminationMessagePolicy": "FallbackToLogsOnError",
      "env": [{"name": "SERVICE_ACCOUNT",
               "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "spec.serviceAccountName"}}}],
      "resources": {"limits": {"memory": "128Mi"}, "requests": {"cpu": "10m", "memory": "32Mi"}}})");
  const Json mount = Json::object({{"name", volume["name"]}, {"mountPath", "/etc/tls/private"}, {"readOnly", true}});
  return common.with("name", fmt::format("oauth-proxy-{}-{}", guard.guarded_port, guard.port))
      .with("image", image)
      .with("args", arguments(guard, ns))
      .with("ports", Json::array({Json::object({{"containerPort", guard.port}, {"protocol", "TCP"}})}))
      .with("volumeMounts", Json::array({mount}));
}

std::string redirect_to(std::string_view route) {
  return Json::object({{"apiVersion", "v1"},
                       {"kind", "OAuthRedirectReference"},
                       {"reference", Json::object({{"kind", "Route"}, {"name", route}})}})
      .dump();
}

}  // namespace

// By the prefix of its name a workspace knows that a failure to mount it will pass.
Json certificate_volume(std::string_view secret) {
  return Json::object({{"name", fmt::format("devworkspace-serving-cert-{}", secret)},
                       {"secret", Json::object({{"secretName", secret}, {"defaultMode", 0644}})}});
}

Json oauth_additions(const Json& routing, const std::vector<Guard>& guards, std::string_view image) {
  if (guards.empty()) return {};
  const std::string id = routing.get("spec.devworkspaceId").string();
  const Json volume = certificate_volume(proxy_secret_name(id));
  Items containers;
  Members redirects;
  for (const Guard& guard : guards) {
    containers.push_back(sidecar(guard, object_namespace(routing), image, volume));
    redirects.emplace(fmt::format("serviceaccounts.openshift.io/oauth-redirectreference.{}-{}", id, guard.port),
                      redirect_to(guard.route));
  }
  return Json::object(
      {{"containers", containers}, {"volumes", Json::array({volume})}, {"serviceAccountAnnotations", redirects}});
}

}  // namespace reckon::devworkspace::routing
