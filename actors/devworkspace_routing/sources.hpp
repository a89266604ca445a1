// What routings are made of, and how a cluster is known to be OpenShift.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/child.hpp"
#include "actors/common/view.hpp"

namespace reckon::devworkspace {

struct RoutingKinds {
  ChildKind routing;  // For the workspace that owns one. A change of class makes it again.
  ChildKind service;
  ChildKind ingress;
  ChildKind route;
};
const RoutingKinds& routing_kinds();

const Source& routing_source();                // With labels, annotations, owners, spec and status.
std::vector<const Source*> routing_sources();  // All that the routing actor needs, but for the operator's config.

std::string routing_topic(std::string_view ns, std::string_view name);  // One routing, for its owner.
std::string routed_topic(std::string_view ns, std::string_view id);     // The children that carry one workspace's id.
std::string discoverable_topic(std::string_view ns, std::string_view name);  // A discoverable Service, whoever has it.

// A cluster that serves Routes is OpenShift. An actor that asks must want the topic.
std::string openshift_topic();
bool is_openshift(const View& view);

}  // namespace reckon::devworkspace
