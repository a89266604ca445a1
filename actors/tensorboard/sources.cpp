#include "actors/tensorboard/sources.hpp"

#include "actors/common/child_source.hpp"
#include "actors/common/istio.hpp"
#include "events/intake.hpp"
#include "events/object.hpp"

namespace reckon::tensorboard {
namespace {

constexpr Resource tensorboard_resource{"tensorboard.kubeflow.org/v1alpha1", "Tensorboard", "tensorboards"};

// A stamped object that has lost its owner may be one to take back.
Json hide_if_foreign(const Json& object) {
  const bool is_orphan = object.get("metadata.ownerReferences").empty() && annotation(object, stamp_annotation);
  if (is_orphan || controller_of(object)["kind"].str() == tensorboard_resource.kind) return object;
  return Json::object({{"metadata", identity_of(object)}});
}

Json failure_among(const Json& conditions) {
  Json creation = conditions.find("type", "ReplicaFailure");
  if (creation["status"] == "True") return creation;
  return conditions.find("reason", "ProgressDeadlineExceeded");
}

Json reduce_deployment(const Json& deployment) {
  const Json status = deployment["status"];
  return hide_if_foreign(
      deployment.with("status", status.with("conditions", {}).with("failure", failure_among(status["conditions"]))));
}

Source with_owners_kind(Source source) {
  source.shape = source.shape.with_path("metadata.ownerReferences.kind", true);
  return source;
}

Sources make_sources() {
  Sources all{
      .tensorboards = {.id = "tensorboards",
                       .resource = tensorboard_resource,
                       .shape = parse_json(R"({"metadata": {"labels": true}, "spec": true, "status": true})")},
      .deployments = with_owners_kind(child_source("tensorboards/deployments", deployment_resource, {}, R"({
          "spec": {"replicas": true, "strategy": true, "template": {"metadata": {"labels": true}, "spec": true}},
          "status": {"readyReplicas": true,
                     "conditions": {"type": true, "status": true, "reason": true, "message": true}}})",
                                                   reduce_deployment)),
      .services = with_owners_kind(child_source("tensorboards/services", service_resource, {},
                                                R"({"spec": {"ports": true, "selector": true}})", hide_if_foreign)),
      .virtual_services = with_owners_kind(virtual_service_source("tensorboards/virtualservices", {}, hide_if_foreign)),
  };
  all.virtual_services.optional = true;
  return all;
}

}  // namespace

const Sources& sources() {
  static const Sources all = make_sources();
  return all;
}

const ChildKinds& child_kinds() {
  static const ChildKinds all{
      .deployment = {.source = &sources().deployments,
                     .owned = {"spec.replicas", "spec.template.spec"},
                     .shared = {"spec.template.metadata.labels"}},
      // Its type is left to people: without Istio, changing it is how they reach the server.
      .service = {.source = &sources().services, .owned = {"spec.ports", "spec.selector"}},
      .virtual_service = virtual_service_kind(sources().virtual_services),
  };
  return all;
}

}  // namespace reckon::tensorboard
