#include "adapters/sim/cluster/validation.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "adapters/sim/cluster/metadata.hpp"
#include "adapters/sim/cluster/schema.hpp"
#include "events/label_syntax.hpp"
#include "events/object.hpp"
#include "events/quantity.hpp"
#include "events/selector.hpp"

namespace reckon::sim {
namespace {

using Finding = std::optional<Flaw>;

constexpr auto immutable_fields = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"StatefulSet", "spec.selector"},
    {"StatefulSet", "spec.serviceName"},
    {"StatefulSet", "spec.volumeClaimTemplates"},
    {"StatefulSet", "spec.podManagementPolicy"},
    {"Deployment", "spec.selector"},
    {"ReplicaSet", "spec.selector"},
    {"Job", "spec.selector"},
    {"Job", "spec.template"},
    {"Job", "spec.completions"},
    {"Job", "spec.completionMode"},
    {"RoleBinding", "roleRef"},
    {"ClusterRoleBinding", "roleRef"},
    {"Secret", "type"},
    {"StorageClass", "provisioner"},
    {"StorageClass", "volumeBindingMode"},
});

Flaw immutable(std::string_view field) { return {std::string(field), "field is immutable"}; }

bool is_valid_name(const ResourceType& type, std::string_view name) {
  const std::string_view kind = type.key_kind();
  if (type.group() == "rbac.authorization.k8s.io")
    return !name.empty() && name.find_first_of("/%") == std::string::npos;
  if (kind == "Service") return is_dns_label(name) && name.front() >= 'a';
  return kind == "Namespace" || kind == "StatefulSet" ? is_dns_label(name) : is_dns_subdomain(name);
}

Finding flaw_in_labels(const Json& labels, std::string_view field) {
  for (const auto& [key, value] : labels.members()) {
    if (is_label_key(key) && value.is_string() && is_label_value(value.str())) continue;
    return Flaw{std::string(field), fmt::format("{}={} is no valid label", key, value.dump())};
  }
  return std::nullopt;
}

Finding flaw_in_owners(const Json& owners) {
  int controllers = 0;
  for (const Json& owner : owners.items()) {
    for (const std::string_view field : {"apiVersion", "kind", "name", "uid"}) {
      if (owner[field].empty()) return Flaw{fmt::format("metadata.ownerReferences.{}", field), "it is required"};
    }
    if (owner["controller"].boolean() && ++controllers > 1)
      return Flaw{"metadata.ownerReferences", "only one owner can be the controller"};
  }
  return std::nullopt;
}

Finding flaw_in_metadata(const ResourceType& type, const Json& object, const Json& old) {
  const Json metadata = object["metadata"];
  if (metadata == old["metadata"]) return std::nullopt;
  if (!is_valid_name(type, metadata["name"].str())) return Flaw{"metadata.name", "it is no valid name for this kind"};
  if (Finding flaw = flaw_in_labels(metadata["labels"], "metadata.labels")) return flaw;
  if (Finding flaw = flaw_in_owners(metadata["ownerReferences"])) return flaw;
  for (const Json& finalizer : metadata["finalizers"].items()) {
    if (is_terminating(old) && !has_finalizer(old, finalizer.str()))
      return Flaw{"metadata.finalizers", "none can be added to an object that is being deleted"};
  }
  return std::nullopt;
}

Finding flaw_in_container(const Json& container, const Json& volumes, const std::string& field) {
  if (container["image"].empty()) return Flaw{field + ".image", "it is required"};
  std::set<std::string_view> paths;
  for (const Json& mount : container["volumeMounts"].items()) {
    if (!volumes.find("name", mount["name"].str()))
      return Flaw{field + ".volumeMounts", "there is no volume " + mount["name"].dump()};
    if (!paths.insert(mount["mountPath"].str()).second)
      return Flaw{field + ".volumeMounts", "two are at " + mount["mountPath"].dump()};
  }
  for (const auto& [resource, request] : container.get("resources.requests").members()) {
    const Json limit = container.get("resources.limits")[resource];
    if (limit && Quantity::from_json(limit) < Quantity::from_json(request))
      return Flaw{field + ".resources.requests", fmt::format("{} is above its limit", resource)};
  }
  return std::nullopt;
}

Finding flaw_in_pod_spec(const Json& spec, std::string_view prefix) {
  if (spec["containers"].empty()) return Flaw{fmt::format("{}.containers", prefix), "it is required"};
  std::set<std::pair<bool, std::string_view>> names;  // Volumes have names of their own.
  for (const std::string_view list : {"volumes", "initContainers", "containers"}) {
    for (const Json& item : spec[list].items()) {
      const std::string field = fmt::format("{}.{}", prefix, list);
      const std::string_view name = item["name"].str();
      if (!is_dns_label(name) || !names.emplace(list == "volumes", name).second)
        return Flaw{field, fmt::format("the name \"{}\" is invalid or repeated", name)};
      if (Finding flaw = list == "volumes" ? std::nullopt : flaw_in_container(item, spec["volumes"], field))
        return flaw;
    }
  }
  return std::nullopt;
}

Finding flaw_in_workload(const Json& spec) {
  const Json labels = spec.get("template.metadata.labels");
  if (Finding flaw = flaw_in_labels(labels, "spec.template.labels")) return flaw;
  if (spec["selector"].empty() || selector_matches(spec["selector"], labels) != true)
    return Flaw{"spec.template.metadata.labels", "the selector does not match them"};
  if (spec["replicas"].integer() < 0) return Flaw{"spec.replicas", "it must not be negative"};
  if (spec.get("strategy.type").str() == "Recreate" && spec.get("strategy.rollingUpdate"))
    return Flaw{"spec.strategy.rollingUpdate", "it does not go with Recreate"};
  return flaw_in_pod_spec(spec.get("template.spec"), "spec.template.spec");
}

Json without_images(Json spec) {
  for (const std::string_view list : {"initContainers", "containers"}) {
    Items containers = spec[list].to_items();
    for (Json& container : containers) container = container.with("image", {});
    spec = spec.with(list, containers);
  }
  return spec;
}

Finding flaw_in_pod(const Json& spec, const Json& old) {
  if (old && without_images(spec) != without_images(old)) return immutable("spec");
  return flaw_in_pod_spec(spec, "spec");
}

Finding flaw_in_service(const Json& spec, const Json& old) {
  const Json address = spec["clusterIP"];
  if (address && old["clusterIP"] && address != old["clusterIP"]) return immutable("spec.clusterIP");
  if (address && address.str() != "None" && spec["ports"].empty()) return Flaw{"spec.ports", "it is required"};
  std::set<std::string_view> names;
  for (const Json& port : spec["ports"].items()) {
    if (!names.insert(port["name"].str()).second) return Flaw{"spec.ports", "each needs a name of its own"};
  }
  return flaw_in_labels(spec["selector"], "spec.selector");
}

constexpr std::string_view claim_size = "spec.resources.requests.storage";

Finding flaw_in_claim(const Json& claim, const Json& old) {
  if (claim.get("spec.accessModes").empty()) return Flaw{"spec.accessModes", "it is required"};
  if (!claim.get(claim_size)) return Flaw{std::string(claim_size), "it is required"};
  if (!old) return std::nullopt;
  Json allowed = old.get("status.phase").str() == "Bound" ? old.with_path(claim_size, claim.get(claim_size)) : old;
  for (const std::string_view set_once : {"spec.volumeName", "spec.storageClassName"}) {
    allowed = allowed.with_path(set_once, old.get(set_once).or_else(claim.get(set_once)));
  }
  if (claim["spec"] != allowed["spec"]) return immutable("spec");
  if (Quantity::from_json(claim.get(claim_size)) < Quantity::from_json(old.get(claim_size)))
    return Flaw{std::string(claim_size), "it cannot shrink"};
  return std::nullopt;
}

Finding flaw_in_change(std::string_view kind, const Json& object, const Json& old) {
  for (const auto& [of_kind, field] : immutable_fields) {
    if (of_kind == kind && object.get(field) != old.get(field)) return immutable(field);
  }
  for (const std::string_view field : {"data", "binaryData", "immutable"}) {
    if (old["immutable"].boolean() && object[field] != old[field]) return immutable(field);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Flaw> find_flaw(const ResourceType& type, const Json& object, const Json& old) {
  if (Finding flaw = flaw_in_metadata(type, object, old)) return flaw;
  if (type.has(ResourceType::custom)) return find_violation(schema_of(type), object, old);
  const std::string_view kind = type.key_kind();
  if (Finding flaw = old ? flaw_in_change(kind, object, old) : std::nullopt) return flaw;
  const Json spec = object["spec"];
  if (old && spec == old["spec"]) return std::nullopt;
  if (kind == "Pod") return flaw_in_pod(spec, old["spec"]);
  if (kind == "Service") return flaw_in_service(spec, old["spec"]);
  if (kind == "PersistentVolumeClaim") return flaw_in_claim(object, old);
  if (kind == "Job" && spec.get("template.spec.restartPolicy").str() == "Always")
    return Flaw{"spec.template.spec.restartPolicy", "it must be OnFailure or Never"};
  return type.group() == "apps" || kind == "Job" ? flaw_in_workload(spec) : std::nullopt;
}

std::string find_objection(const ApiServer& server, const ResourceType& type, const Json& object, const Json& old) {
  if (type.key_kind() == "Pod" && !old) {
    const Key account("ServiceAccount", object_namespace(object), object.get("spec.serviceAccountName").str());
    if (account.name() != "default" && !server.get(account))
      return fmt::format("serviceaccount \"{}\" not found", account.name());
  } else if (type.key_kind() == "PersistentVolumeClaim" && old && object.get(claim_size) != old.get(claim_size)) {
    const Json storage_class = server.get({"StorageClass", "", old.get("spec.storageClassName").str()});
    if (!storage_class["allowVolumeExpansion"].boolean()) return "its storage class does not let it grow";
  }
  return {};
}

}  // namespace reckon::sim
