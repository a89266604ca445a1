#include "actors/devworkspace_routing/sources.hpp"

#include <fmt/core.h>

#include "actors/common/child_source.hpp"
#include "actors/devworkspace_routing/exposure.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

std::vector<std::string> topics_of_child(const Json& child) {
  std::vector<std::string> topics{routed_topic(object_namespace(child), label(child, workspace_id_label).str())};
  if (annotation(child, routing::discoverable_annotation))
    topics.push_back(discoverable_topic(object_namespace(child), object_name(child)));
  return topics;
}

Source routed_source(std::string_view id, const Resource& resource, std::string_view content, bool optional = false) {
  Source source = child_source(id, resource, {workspace_id_label, topics_of_child}, content);
  source.optional = optional;
  return source;
}

std::vector<std::string> topics_of_routing(const Json& routing) {
  return {routing_topic(object_namespace(routing), object_name(routing))};
}

Source make_routing_source() {
  constexpr Resource resource{"controller.devfile.io/v1alpha1", "DevWorkspaceRouting", "devworkspaceroutings"};
  Source source = child_source("devworkspaceroutings", resource, {.topics = topics_of_routing},
                               R"({"spec": true, "status": true})");
  source.shape = source.shape.with_path("metadata.finalizers", true);
  return source;
}

}  // namespace

const Source& routing_source() {
  static const Source source = make_routing_source();
  return source;
}

const RoutingKinds& routing_kinds() {
  static const Source services = routed_source("devworkspaceroutings/services", service_resource,
                                               R"({"spec": {"ports": true, "selector": true, "type": true}})");
  static const Source ingresses = routed_source("devworkspaceroutings/ingresses",
                                                {"networking.k8s.io/v1", "Ingress", "ingresses"}, R"({"spec": true})");
  // Others may put a certificate and its private key into a Route. They stay there, and out of the journal.
  static const Source routes =
      routed_source("devworkspaceroutings/routes", {"route.openshift.io/v1", "Route", "routes"},
                    R"({"spec": {"host": true, "path": true, "port": true,
                                                 "to": {"kind": true, "name": true},
                                                 "tls": {"termination": true, "insecureEdgeTerminationPolicy": true}}})",
                    true);
  static const RoutingKinds kinds{
      .routing = {.source = &routing_source(),
                  .owned = {"spec.devworkspaceId", "spec.endpoints", "spec.podSelector"},
                  .immutable = {"spec.routingClass"}},
      .service = {.source = &services, .owned = {"spec.ports", "spec.selector", "spec.type"}},
      .ingress = {.source = &ingresses, .owned = {"spec"}},
      .route = {.source = &routes, .owned = {"spec"}}};
  return kinds;
}

std::vector<const Source*> routing_sources() {
  const RoutingKinds& kinds = routing_kinds();
  return {&routing_source(), kinds.service.source, kinds.ingress.source, kinds.route.source};
}

std::string routing_topic(std::string_view ns, std::string_view name) { return fmt::format("routing:{}/{}", ns, name); }

std::string routed_topic(std::string_view ns, std::string_view id) { return fmt::format("routed:{}/{}", ns, id); }

std::string discoverable_topic(std::string_view ns, std::string_view name) {
  return fmt::format("discoverable:{}/{}", ns, name);
}

std::string openshift_topic() { return routing_kinds().route.source->served_topic(); }

bool is_openshift(const View& view) { return view.is_served(*routing_kinds().route.source); }

}  // namespace reckon::devworkspace
