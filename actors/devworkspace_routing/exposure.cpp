#include "actors/devworkspace_routing/exposure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/devworkspace_routing/sources.hpp"
#include "actors/devworkspace_routing/url.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace::routing {
namespace {

constexpr std::string_view restricted_annotation = "controller.devfile.io/restricted-access";
constexpr std::string_view endpoint_annotation = "controller.devfile.io/endpoint_name";
constexpr std::string_view certificate_annotation = "service.beta.openshift.io/serving-cert-secret-name";
constexpr std::size_t max_host_label = 63;

struct Endpoint {
  std::string component;
  std::string name;  // As it goes into the names of objects, ports and hosts.
  Json spec;

  std::int64_t port() const { return spec["targetPort"].integer(); }
  bool is_public() const { return spec["exposure"] != "internal"; }
  bool is_discoverable() const {
    static const Json yes = parse_json(R"([true, "1", "t", "T", "true", "True", "TRUE"])");
    return yes.contains(spec.get("attributes.discoverable"));
  }
  std::string_view scheme(bool tls) const {
    const std::string_view protocol = spec["protocol"].empty() ? "http" : spec["protocol"].str();
    if (tls && protocol == "http") return "https";
    return tls && protocol == "ws" ? "wss" : protocol;
  }
};

// The schema allows only lower-case letters, digits and inner dashes, so runs of dashes are all there is to tidy.
std::string tidied(std::string name) {
  name.erase(std::unique(name.begin(), name.end(), [](char a, char b) { return a == '-' && b == '-'; }), name.end());
  return name;
}

std::vector<Endpoint> reachable_endpoints(const Json& routing) {
  std::vector<Endpoint> endpoints;
  for (const auto& [component, list] : routing.get("spec.endpoints").members()) {
    for (const Json& spec : list.items()) {
      if (spec["exposure"] != "none")
        endpoints.push_back({std::string(component), tidied(spec["name"].string()), spec});
    }
  }
  return endpoints;
}

std::string host_under(std::string_view suffix, std::string_view label) {
  if (label.size() > max_host_label)
    label = label.substr(0, max_host_label - (label[max_host_label - 1] == '-' ? 1 : 0));
  return fmt::format("{}.{}", label, suffix);
}

Json port_of(const Endpoint& endpoint) {
  return Json::object(
      {{"name", endpoint.name}, {"protocol", "TCP"}, {"port", endpoint.port()}, {"targetPort", endpoint.port()}});
}

// Each `add` puts children into the exposure, and `list` a URL.
class Builder {
 public:
  explicit Builder(const Json& routing)
      : endpoints(reachable_endpoints(routing)),
        id_(routing.get("spec.devworkspaceId").string()),
        service_(id_ + "-service"),
        routing_(routing) {}

  void add_main_service(bool tls) {
    Items ports;
    for (const Endpoint& endpoint : endpoints) {
      const auto is_same = [&](const Json& port) { return port["port"] == endpoint.port(); };
      if (std::none_of(ports.begin(), ports.end(), is_same)) ports.push_back(port_of(endpoint));
    }
    if (ports.empty()) return;
    add_service(service_, tls ? Json::object({{certificate_annotation, service_}}) : Json(), ports);
    if (!tls) return;
    const std::string volume = "devworkspace-serving-cert-" + service_;
    const Json secret = Json::object({{"secretName", service_}, {"defaultMode", 0644}});
    const Json mount = Json::object({{"name", volume}, {"mountPath", "/var/serving-cert/"}, {"readOnly", true}});
    exposure.pod_additions =
        Json::object({{"volumes", Json::array({Json::object({{"name", volume}, {"secret", secret}})})},
                      {"volumeMounts", Json::array({mount})}});
  }

  void add_discoverable_service(const Endpoint& endpoint) {
    add_service(endpoint.name, Json::object({{discoverable_annotation, "true"}}), {port_of(endpoint)});
  }

  void add_ingress(const Endpoint& endpoint, std::string_view suffix) {
    const std::string host = host_under(suffix, fmt::format("{}-{}-{}", id_, endpoint.name, endpoint.port()));
    const Json service = Json::object({{"name", service_}}).with_path("port.number", endpoint.port());
    const Json path =
        Json::object({{"path", "/"}, {"pathType", "ImplementationSpecific"}}).with_path("backend.service", service);
    const Json rule = Json::object({{"host", host}}).with_path("http.paths", Json::array({path}));
    add(routing_kinds().ingress, fmt::format("{}-{}", id_, endpoint.name),
        endpoint.spec["annotations"]
            .with("nginx.ingress.kubernetes.io/rewrite-target", "/")
            .with("nginx.ingress.kubernetes.io/ssl-redirect", "false")
            .with(endpoint_annotation, endpoint.spec["name"]),
        Json::object({{"ingressClassName", "nginx"}, {"rules", Json::array({rule})}}));
    // An Ingress has no certificate, so `secure` changes nothing.
    list(endpoint, endpoint_url(endpoint.scheme(false), host, "", endpoint.spec["path"].str()));
  }

  void add_route(const Endpoint& endpoint, std::string_view suffix) {
    static const Json tls = Json::object({{"termination", "edge"}, {"insecureEdgeTerminationPolicy", "Redirect"}});
    const std::string host = host_under(suffix, id_);
    const std::string base = fmt::format("/{}/", endpoint.name);
    add(routing_kinds().route, fmt::format("{}-{}", id_, endpoint.name),
        endpoint.spec["annotations"]
            .with("haproxy.router.openshift.io/rewrite-target", "/")
            .with(endpoint_annotation, endpoint.name),
        Json::object({{"host", host},
                      {"path", base},
                      {"tls", tls},
                      {"to", Json::object({{"kind", "Service"}, {"name", service_}})},
                      {"port", Json::object({{"targetPort", endpoint.port()}})}}));
    list(endpoint,
         endpoint_url(endpoint.scheme(endpoint.spec["secure"].boolean()), host, base, endpoint.spec["path"].str()));
  }

  void list_service_url(const Endpoint& endpoint, bool tls) {
    list(endpoint,
         fmt::format("{}://{}.{}.svc:{}", endpoint.scheme(tls), service_, object_namespace(routing_), endpoint.port()));
  }

  const std::vector<Endpoint> endpoints;
  Exposure exposure;

 private:
  void add(const ChildKind& kind, std::string name, const Json& annotations, const Json& spec) {
    const Json metadata = Json::object(
        {{"labels", Json::object({{id_label, id_}})},
         {"annotations",
          annotations.with(restricted_annotation, annotation(routing_, restricted_annotation)).unless_empty()}});
    exposure.children.push_back(
        {.kind = &kind, .name = std::move(name), .object = Json::object({{"metadata", metadata}, {"spec", spec}})});
  }

  void add_service(const std::string& name, const Json& annotations, const Items& ports) {
    add(routing_kinds().service, name, annotations,
        Json::object({{"type", "ClusterIP"}, {"selector", routing_.get("spec.podSelector")}, {"ports", ports}}));
  }

  void list(const Endpoint& endpoint, const std::string& url) {
    Items listed = exposure.endpoints[endpoint.component].to_items();
    listed.push_back(Json::object(
        {{"name", endpoint.spec["name"]}, {"url", url}, {"attributes", endpoint.spec["attributes"].unless_empty()}}));
    exposure.endpoints = exposure.endpoints.with(endpoint.component, listed);
  }

  std::string id_;
  std::string service_;
  Json routing_;
};

}  // namespace

Exposure expose_outside(const Json& routing, std::string_view host_suffix, bool with_routes) {
  Builder builder(routing);
  builder.add_main_service(false);
  for (const Endpoint& endpoint : builder.endpoints) {
    if (endpoint.is_discoverable()) builder.add_discoverable_service(endpoint);
    if (!endpoint.is_public()) continue;
    with_routes ? builder.add_route(endpoint, host_suffix) : builder.add_ingress(endpoint, host_suffix);
  }
  return std::move(builder.exposure);
}

Exposure expose_inside(const Json& routing, bool tls) {
  Builder builder(routing);
  builder.add_main_service(tls);
  for (const Endpoint& endpoint : builder.endpoints) builder.list_service_url(endpoint, tls);
  return std::move(builder.exposure);
}

std::vector<std::string> discoverable_names(const Json& routing) {
  std::vector<std::string> names;
  for (const Endpoint& endpoint : reachable_endpoints(routing)) {
    if (endpoint.is_discoverable()) names.push_back(endpoint.name);
  }
  return names;
}

}  // namespace reckon::devworkspace::routing
