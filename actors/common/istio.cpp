#include "actors/common/istio.hpp"

#include <fmt/core.h>

namespace reckon {

std::vector<Setting> with_istio_settings(std::vector<Setting> own) {
  own.push_back({"istio-gateway", "ISTIO_GATEWAY", "", "The gateway of VirtualServices, as NAMESPACE/NAME"});
  own.push_back({"istio-hosts", "ISTIO_HOSTS", "*", "The host of VirtualServices"});
  own.push_back({"cluster-domain", "CLUSTER_DOMAIN", "cluster.local", "The DNS domain of the cluster's Services"});
  return own;
}

Source virtual_service_source(std::string_view id, const Family& family, Json (*refine)(const Json&)) {
  constexpr Resource resource{"networking.istio.io/v1", "VirtualService", "virtualservices"};
  return child_source(id, resource, family, R"({"spec": true})", refine);
}

ChildKind virtual_service_kind(const Source& source) { return {.source = &source, .owned = {"spec"}}; }

Json Mesh::route(std::string_view prefix, const Key& service, const Json& port) const {
  const Json destination =
      Json::object({{"host", fmt::format("{}.{}.svc.{}", service.name(), service.ns(), cluster_domain.str())},
                    {"port", Json::object({{"number", port}})}});
  return Json::object({{"match", Json::array({Json().with_path("uri.prefix", prefix)})},
                       {"route", Json::array({Json::object({{"destination", destination}})})}});
}

Json Mesh::spec(const Items& routes) const {
  return Json::object(
      {{"gateways", Json::array({gateway})}, {"hosts", Json::array({host})}, {"http", Json(routes).unless_empty()}});
}

Mesh mesh_of(const View& view) {
  return {view.setting("istio-gateway"), view.setting("istio-hosts"), view.setting("cluster-domain")};
}

}  // namespace reckon
