#include "adapters/sim/cluster/completion.hpp"

#include "adapters/sim/cluster/metadata.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

Json with_node_ports(const Json& spec, const Json& uid, bool exposed) {
  Items ports = spec["ports"].to_items();
  for (Json& port : ports) {
    const Json allocated = 30000 + Json::array({uid, port["port"]}).hash() % 2768;
    port = port.with("nodePort", exposed ? port["nodePort"].or_else(allocated) : Json());
  }
  return spec.with("ports", Json(ports).unless_empty())
      .with("externalTrafficPolicy", exposed ? spec["externalTrafficPolicy"].or_else("Cluster") : Json());
}

Json complete_service(const Json& service, const Json& old) {
  const Json uid = service.get("metadata.uid");
  const std::string_view type = service.get("spec.type").str();
  Json spec = with_node_ports(service["spec"], uid, type == "NodePort" || type == "LoadBalancer");
  const Json address = spec["clusterIP"].or_else(old.get("spec.clusterIP")).or_else(made_up_address(uid));
  const Json addressing = Json::object({{"clusterIP", address},
                                        {"clusterIPs", Json::array({address})},
                                        {"ipFamilies", Json::array({"IPv4"})},
                                        {"ipFamilyPolicy", "SingleStack"},
                                        {"internalTrafficPolicy", spec["internalTrafficPolicy"].or_else("Cluster")}});
  for (const auto& [field, value] : addressing.members())
    spec = spec.with(field, type == "ExternalName" ? Json() : value);
  return service.with("spec", spec);
}

Json complete_job(const Json& job) {
  if (job.get("spec.manualSelector").boolean()) return job;
  const Json selected = Json().with("batch.kubernetes.io/controller-uid", object_uid(job));
  const Json generated = selected.with("controller-uid", object_uid(job))
                             .with("batch.kubernetes.io/job-name", object_name(job))
                             .with("job-name", object_name(job));
  const Json own = job.get("spec.template.metadata.labels");
  const Json labels = apply_merge_patch(own, generated);
  return job.with_path("spec.selector.matchLabels", selected)
      .with_path("spec.template.metadata.labels", labels)
      .with_path("metadata.labels", job.get("metadata.labels").or_else(labels));
}

Json complete_claim(const ApiServer& server, const Json& claim) {
  Json protected_claim = with_finalizer(claim, claim_finalizer, true);
  if (claim.get("spec.storageClassName")) return protected_claim;
  for (const Json& storage_class : server.list("StorageClass")) {
    if (annotation(storage_class, "storageclass.kubernetes.io/is-default-class").str() != "true") continue;
    return protected_claim.with_path("spec.storageClassName", object_name(storage_class));
  }
  return protected_claim;
}

Json complete_pod(const Json& pod) {
  const Json spec = pod["spec"];
  const Json account = spec["serviceAccountName"].or_else("default");
  return pod.with("spec", spec.with("serviceAccountName", account)
                              .with("serviceAccount", account)
                              .with("enableServiceLinks", spec["enableServiceLinks"].or_else(true)));
}

// Only the subresource "finalize" changes a namespace's own finalizers.
Json complete_namespace(const Json& ns, const Json& old) {
  const Json labels = ns.get("metadata.labels").with("kubernetes.io/metadata.name", object_name(ns));
  return ns.with_path("metadata.labels", labels)
      .with("spec", old["spec"].or_else(Json().with("finalizers", Json::array({"kubernetes"}))));
}

}  // namespace

Json complete(const ApiServer& server, const ResourceType& type, const Json& object, const Json& old) {
  const std::string_view kind = type.key_kind();
  if (kind == "Service") return complete_service(object, old);
  if (kind == "Namespace") return complete_namespace(object, old);
  if (old) return object;
  if (kind == "Pod") return complete_pod(object);
  if (kind == "Job") return complete_job(object);
  return kind == "PersistentVolumeClaim" ? complete_claim(server, object) : object;
}

}  // namespace reckon::sim
