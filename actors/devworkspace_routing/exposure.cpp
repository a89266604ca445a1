#include "actors/devworkspace_routing/exposure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace_routing/oauth_proxy.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "actors/devworkspace_routing/url.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace::routing {
namespace {

constexpr std::string_view endpoint_annotation = "controller.devfile.io/endpoint_name";
constexpr std::string_view certificate_annotation = "service.beta.openshift.io/serving-cert-secret-name";
constexpr std::size_t max_host_label = 63;
constexpr std::int64_t first_proxy_port = 4400;

struct Endpoint {
  std::string component;
  std::string name;  // As it goes into the names of objects, ports and hosts.
  Json spec;
  std::int64_t guarded_port = 0;  // If it stands for a proxy: the port behind that.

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

// Puts a proxy in the place of each secure, public endpoint, on a port that no endpoint has.
std::vector<Endpoint> guarded_endpoints(const Json& routing) {
  std::set<std::int64_t> taken;
  for (const auto& [component, list] : routing.get("spec.endpoints").members()) {
    for (const Json& spec : list.items()) taken.insert(spec["targetPort"].integer());
  }
  std::vector<Endpoint> endpoints = reachable_endpoints(routing);
  std::int64_t port = first_proxy_port;
  for (Endpoint& endpoint : endpoints) {
    if (!endpoint.is_public() || !endpoint.spec["secure"].boolean()) continue;
    while (!taken.insert(port).second) ++port;
    endpoint = {endpoint.component, endpoint.name + "-proxy", endpoint.spec.with("targetPort", port), endpoint.port()};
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
  Builder(const Json& routing, std::vector<Endpoint> reachable)
      : endpoints(std::move(reachable)),
        id_(routing.get("spec.devworkspaceId").string()),
        service_(id_ + "-service"),
        routing_(routing) {}

  // OpenShift puts a certificate for it into `secret`, unless that is empty.
  void add_main_service(std::string_view secret = {}) {
    Items ports;
    for (const Endpoint& endpoint : endpoints) {
      const auto is_same = [&](const Json& port) { return port["port"] == endpoint.port(); };
      if (std::none_of(ports.begin(), ports.end(), is_same)) ports.push_back(port_of(endpoint));
    }
    if (!ports.empty()) add_service(service_, Json().with(certificate_annotation, Json(secret).unless_empty()), ports);
  }

  void add_certified_service() {
    if (endpoints.empty()) return;
    add_main_service(service_);
    const Json volume = certificate_volume(service_);
    const Json mount =
        Json::object({{"name", volume["name"]}, {"mountPath", "/var/serving-cert/"}, {"readOnly", true}});
    exposure.pod_additions = Json::object({{"volumes", Json::array({volume})}, {"volumeMounts", Json::array({mount})}});
  }

  void add_discoverable_service(const Endpoint& endpoint) {
    add_service(endpoint.name, Json::object({{discoverable_annotation, "true"}}), {port_of(endpoint)});
  }

  void add_ingress(const Endpoint& endpoint, std::string_view suffix) {
    const std::string host = host_under(suffix, own_host_label(endpoint));
    const Json service = Json::object({{"name", service_}}).with_path("port.number", endpoint.port());
    const Json path =
        Json::object({{"path", "/"}, {"pathType", "ImplementationSpecific"}}).with_path("backend.service", service);
    const Json rule = Json::object({{"host", host}}).with_path("http.paths", Json::array({path}));
    add(routing_kinds().ingress, child_name(endpoint),
        endpoint.spec["annotations"]
            .with("nginx.ingress.kubernetes.io/rewrite-target", "/")
            .with("nginx.ingress.kubernetes.io/ssl-redirect", "false")
            .with(endpoint_annotation, endpoint.spec["name"]),
        Json::object({{"ingressClassName", "nginx"}, {"rules", Json::array({rule})}}));
    // An Ingress has no certificate, so `secure` changes nothing.
    list(endpoint, endpoint_url(endpoint.scheme(false), host, "", endpoint.spec["path"].str()));
  }

  // A login redirects to absolute paths, so a proxy needs a host of its own. It ends TLS itself.
  void add_route(const Endpoint& endpoint, std::string_view suffix) {
    const bool is_proxy = endpoint.guarded_port != 0;
    const std::string host = host_under(suffix, is_proxy ? own_host_label(endpoint) : id_);
    const std::string base = is_proxy ? "/" : fmt::format("/{}/", endpoint.name);
    const Json tls =
        Json::object({{"termination", is_proxy ? "reencrypt" : "edge"}, {"insecureEdgeTerminationPolicy", "Redirect"}});
    add(routing_kinds().route, child_name(endpoint),
        endpoint.spec["annotations"]
            .with("haproxy.router.openshift.io/rewrite-target", "/")
            .with(endpoint_annotation, tidied(endpoint.spec["name"].string())),
        Json::object({{"host", host},
                      {"path", base},
                      {"tls", tls},
                      {"to", Json::object({{"kind", "Service"}, {"name", service_}})},
                      {"port", Json::object({{"targetPort", endpoint.port()}})}}));
    list(endpoint,
         endpoint_url(endpoint.scheme(endpoint.spec["secure"].boolean()), host, base, endpoint.spec["path"].str()));
  }

  void add_ways_in(std::string_view suffix, bool with_routes) {
    for (const Endpoint& endpoint : endpoints) {
      if (endpoint.is_discoverable()) add_discoverable_service(endpoint);
      if (endpoint.is_public()) with_routes ? add_route(endpoint, suffix) : add_ingress(endpoint, suffix);
    }
  }

  void add_guarded_service(std::string_view image) {
    std::vector<Guard> guards;
    for (const Endpoint& endpoint : endpoints) {
      const bool speaks_tls = endpoint.scheme(false) == "https" || endpoint.scheme(false) == "wss";
      if (endpoint.guarded_port != 0)
        guards.push_back({child_name(endpoint), endpoint.port(), endpoint.guarded_port, speaks_tls});
    }
    add_main_service(guards.empty() ? "" : proxy_secret_name(id_));
    exposure.pod_additions = oauth_additions(routing_, guards, image);
  }

  void list_service_url(const Endpoint& endpoint, bool tls) {
    list(endpoint,
         fmt::format("{}://{}.{}.svc:{}", endpoint.scheme(tls), service_, object_namespace(routing_), endpoint.port()));
  }

  const std::vector<Endpoint> endpoints;
  Exposure exposure;

 private:
  std::string child_name(const Endpoint& endpoint) const { return fmt::format("{}-{}", id_, endpoint.name); }
  std::string own_host_label(const Endpoint& endpoint) const {
    return fmt::format("{}-{}", child_name(endpoint), endpoint.port());
  }

  void add(const ChildKind& kind, std::string name, const Json& annotations, const Json& spec) {
    const Json metadata = Json::object(
        {{"labels", Json::object({{workspace_id_label, id_}})},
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
  Builder builder(routing, reachable_endpoints(routing));
  builder.add_main_service();
  builder.add_ways_in(host_suffix, with_routes);
  return std::move(builder.exposure);
}

Exposure expose_guarded(const Json& routing, std::string_view host_suffix, std::string_view proxy_image) {
  Builder builder(routing, guarded_endpoints(routing));
  builder.add_guarded_service(proxy_image);
  builder.add_ways_in(host_suffix, true);
  return std::move(builder.exposure);
}

Exposure expose_inside(const Json& routing, bool tls) {
  Builder builder(routing, reachable_endpoints(routing));
  tls ? builder.add_certified_service() : builder.add_main_service();
  for (const Endpoint& endpoint : builder.endpoints) builder.list_service_url(endpoint, tls);
  return std::move(builder.exposure);
}

std::vector<std::string> discoverable_names(const Json& routing, bool guarded) {
  std::vector<std::string> names;
  for (const Endpoint& endpoint : guarded ? guarded_endpoints(routing) : reachable_endpoints(routing)) {
    if (endpoint.is_discoverable()) names.push_back(endpoint.name);
  }
  return names;
}

}  // namespace reckon::devworkspace::routing
