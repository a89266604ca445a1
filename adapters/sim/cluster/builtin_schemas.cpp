// The defaults of Kubernetes' own kinds, and what Go's encoding leaves out of them. Unknown fields are kept.
#include <deque>

#include "adapters/sim/cluster/canonical_quantity.hpp"
#include "adapters/sim/cluster/schema.hpp"
#include "events/digest.hpp"

namespace reckon::sim {
namespace {

// A member is a default, a nested outline, or "@Name" for an earlier one. An outline also holds for each item of a
// list, and its member "=" is the default of the whole.
constexpr std::string_view outlines = R"([
  {"Metadata": {"=": {}, "managedFields": "@Verbatim"}},
  {"HttpGet": {"path": "/", "scheme": "HTTP"}},
  {"Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3,
             "httpGet": "@HttpGet", "grpc": {"service": ""}}},
  {"Selection": {"fieldRef": {"apiVersion": "v1"}, "resourceFieldRef": {"divisor": "@Divisor"}}},
  {"Container": {"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
                 "resources": {"=": {}}, "ports": {"protocol": "TCP", "hostPort": "@Zero"},
                 "env": {"valueFrom": "@Selection"},
                 "livenessProbe": "@Probe", "readinessProbe": "@Probe", "startupProbe": "@Probe",
                 "lifecycle": {"postStart": {"httpGet": "@HttpGet"}, "preStop": {"httpGet": "@HttpGet"}}}},
  {"ClaimSpec": {"volumeMode": "Filesystem", "storageClassName": "@Verbatim"}},
  {"Volume": {"secret": {"defaultMode": 420}, "configMap": {"defaultMode": 420}, "hostPath": {"type": ""},
              "downwardAPI": {"defaultMode": 420, "items": "@Selection"}, "emptyDir": {"sizeLimit": "@Quantity"},
              "ephemeral": {"volumeClaimTemplate": {"metadata": "@Metadata", "spec": "@ClaimSpec"}},
              "projected": {"defaultMode": 420, "sources": {"serviceAccountToken": {"expirationSeconds": 3600},
                                                            "downwardAPI": {"items": "@Selection"}}}}},
  {"PodSpec": {"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
               "securityContext": {"=": {}}, "terminationGracePeriodSeconds": 30, "hostNetwork": "@Zero",
               "containers": "@Container", "initContainers": "@Container", "volumes": "@Volume"}},
  {"PodTemplate": {"metadata": "@Metadata", "spec": "@PodSpec"}},
  {"Pod": {"spec": "@PodSpec", "status": {"=": {"phase": "Pending"}}}},
  {"SetStrategy": {"=": {}, "rollingUpdate": {"partition": 0}}},
  {"StatefulSet": {"status": {"=": {"replicas": 0, "availableReplicas": 0}},
                   "spec": {"replicas": 1, "revisionHistoryLimit": 10, "podManagementPolicy": "OrderedReady",
                            "serviceName": "", "template": "@PodTemplate", "updateStrategy": "@SetStrategy",
                            "persistentVolumeClaimRetentionPolicy": {"=": {}, "whenDeleted": "Retain",
                                                                     "whenScaled": "Retain"}}}},
  {"DeploymentStrategy": {"=": {}, "type": "RollingUpdate"}},
  {"Deployment": {"status": {"=": {}},
                  "spec": {"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600,
                           "paused": "@Zero", "template": "@PodTemplate", "strategy": "@DeploymentStrategy"}}},
  {"ReplicaSet": {"status": {"=": {"replicas": 0}}, "spec": {"replicas": 1, "template": "@PodTemplate"}}},
  {"JobSpec": {"backoffLimit": 6, "completionMode": "NonIndexed", "suspend": false, "manualSelector": false,
               "podReplacementPolicy": "TerminatingOrFailed", "template": "@PodTemplate"}},
  {"Job": {"status": {"=": {}}, "spec": "@JobSpec"}},
  {"ServicePort": {"protocol": "TCP", "targetPort": "@Zero", "nodePort": "@Zero"}},
  {"Service": {"status": {"=": {"loadBalancer": {}}},
               "spec": {"=": {}, "type": "ClusterIP", "sessionAffinity": "None", "selector": "@Map",
                        "publishNotReadyAddresses": "@Zero", "ports": "@ServicePort"}}},
  {"Ingress": {"status": {"=": {"loadBalancer": {}}}}},
  {"PersistentVolumeClaim": {"spec": "@ClaimSpec", "status": {"=": {"phase": "Pending"}}}},
  {"PersistentVolume": {"status": {"=": {"phase": "Pending"}},
                        "spec": {"persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem",
                                 "capacity": "@Quantities"}}},
  {"StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}},
  {"Namespace": {"spec": {"=": {}}, "status": {"=": {"phase": "Active"}}}},
  {"ConfigMap": {"data": "@Map", "binaryData": "@Map"}},
  {"Secret": {"type": "Opaque", "data": "@Map", "stringData": "@Map"}},
  {"Subject": {}},
  {"RoleBinding": {"roleRef": {"apiGroup": "rbac.authorization.k8s.io"}, "subjects": "@Subject"}},
  {"ClusterRoleBinding": {"roleRef": {"apiGroup": "rbac.authorization.k8s.io"}, "subjects": "@Subject"}}])";

// These fields mean the same wherever they stand.
constexpr std::string_view common_fields = R"({
  "labels": "@Map", "annotations": "@Map", "matchLabels": "@Map", "nodeSelector": "@Map",
  "requests": "@Quantities", "limits": "@Quantities", "readOnly": "@Zero", "stdin": "@Zero", "tty": "@Zero",
  "initialDelaySeconds": "@Zero", "minReadySeconds": "@Zero"})";

Json finish_container(const Json& container) {
  if (container["imagePullPolicy"]) return container;
  const std::string_view image = container["image"].str();
  const std::string_view name = image.substr(0, image.find('@'));
  const bool has_tag = name.find(':', name.rfind('/') + 1) != std::string_view::npos;
  const bool floats = has_tag ? name.ends_with(":latest") : name == image;
  return container.with("imagePullPolicy", floats ? "Always" : "IfNotPresent");
}

Json finish_volume(const Json& volume) { return volume.size() == 1 ? volume.with("emptyDir", Json::object()) : volume; }

Json finish_pod_spec(const Json& spec) {
  const Json account = spec["serviceAccountName"].or_else(spec["serviceAccount"]);
  return account ? spec.with("serviceAccountName", account).with("serviceAccount", account) : spec;
}

Json finish_set_strategy(const Json& strategy) {
  if (strategy["type"]) return strategy;
  const Json rolling = strategy["rollingUpdate"].or_else(Json().with("partition", 0));
  return Json::object({{"type", "RollingUpdate"}, {"rollingUpdate", rolling}});
}

Json finish_deployment_strategy(const Json& strategy) {
  if (strategy["type"].str() != "RollingUpdate") return strategy;
  const auto share = [&](std::string_view name) { return strategy["rollingUpdate"][name].or_else("25%"); };
  return strategy.with("rollingUpdate",
                       Json::object({{"maxSurge", share("maxSurge")}, {"maxUnavailable", share("maxUnavailable")}}));
}

Json finish_job_spec(const Json& spec) {
  return spec["parallelism"] ? spec : spec.with("parallelism", 1).with("completions", spec["completions"].or_else(1));
}

Json finish_service_port(const Json& port) { return port.with("targetPort", port["targetPort"].or_else(port["port"])); }

Json finish_secret(const Json& secret) {
  Json data = secret["data"];
  for (const auto& [name, text] : secret["stringData"].members()) data = data.with(name, base64_encode(text.str()));
  return secret.with("data", data).with("stringData", {});
}

Json finish_subject(const Json& subject) {
  if (subject["apiGroup"] || subject["kind"].str() == "ServiceAccount") return subject;
  return subject.with("apiGroup", "rbac.authorization.k8s.io");
}

class BuiltinSchemas {
 public:
  BuiltinSchemas() {
    using Absent = Schema::Absent;
    name("Verbatim", {.verbatim = true});
    name("Zero", {.verbatim = true, .absent = Absent::if_zero});
    name("Map", {.others = &verbatim_schema(), .absent = Absent::if_zero});
    name("Divisor", {.fallback = "0", .finish = canonical_quantity});
    name("Quantities", {.others = &name("Quantity", {.finish = canonical_quantity}), .absent = Absent::if_zero});
    plain_ = &name("Plain", {.absent = Absent::if_blank});
    plain_->others = plain_->items = plain_;
    fill(*plain_, parse_json(common_fields));

    for (const Json& entry : parse_json(outlines).items()) {
      for (const auto& [title, outline] : entry.members()) fill(name(title, *plain_), outline);
    }
    for (const ResourceType& type : resource_types()) {
      if (type.has(ResourceType::custom)) continue;
      if (!named_.contains(type.resource.kind)) name(type.resource.kind, *plain_);
      of(type.resource.kind).members["metadata"] = &of("Metadata");
    }
    of("Container").finish = finish_container;
    of("Volume").finish = finish_volume;
    of("PodSpec").finish = finish_pod_spec;
    of("SetStrategy").finish = finish_set_strategy;
    of("DeploymentStrategy").finish = finish_deployment_strategy;
    of("JobSpec").finish = finish_job_spec;
    of("ServicePort").finish = finish_service_port;
    of("Secret").finish = finish_secret;
    of("Subject").finish = finish_subject;
  }

  Schema& of(std::string_view title) const { return *named_.at(title); }

 private:
  Schema& name(std::string_view title, const Schema& schema) {
    return *(named_[titles_.emplace_back(title)] = &schemas_.emplace_back(schema));
  }

  const Schema& compile(const Json& outline) {
    if (outline.str().starts_with('@')) return of(outline.str().substr(1));
    if (!outline.is_object())
      return schemas_.emplace_back(Schema{.absent = Schema::Absent::if_blank, .fallback = outline});
    return fill(schemas_.emplace_back(*plain_), outline);
  }

  Schema& fill(Schema& schema, const Json& outline) {
    schema.items = &schema;
    schema.fallback = outline["="];
    for (const auto& [field, inner] : outline.members()) {
      if (field != "=") schema.members[std::string(field)] = &compile(inner);
    }
    return schema;
  }

  std::deque<Schema> schemas_;
  std::deque<std::string> titles_;
  std::map<std::string_view, Schema*> named_;
  Schema* plain_ = nullptr;  // Of a Go struct that has no defaults.
};

}  // namespace

const Schema& builtin_schema(std::string_view name) {
  static const BuiltinSchemas schemas;
  return schemas.of(name);
}

}  // namespace reckon::sim
