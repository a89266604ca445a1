#include "actors/devfile/pod_schema.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "events/quantity.hpp"

namespace reckon::devworkspace {
namespace {

// Of Kubernetes 1.35. "[]T" is a list and "{}T" a map. A `flag` is a `bool`, and a `count` an `int`, that is left out
// when it is zero; so is an empty `text`. An `object` may hold anything.
const Members& types() {
  static const Members all = parse_json(R"({
  "PodTemplate": {"metadata": "Metadata", "spec": "Pod"},
  "Metadata": {"name": "text", "generateName": "text", "namespace": "text", "labels": "{}text", "annotations": "{}text",
    "finalizers": "[]text"},
  "Pod": {"volumes": "[]Volume", "initContainers": "[]object", "containers": "[]object",
    "ephemeralContainers": "[]object", "restartPolicy": "text", "terminationGracePeriodSeconds": "int",
    "activeDeadlineSeconds": "int", "dnsPolicy": "text", "nodeSelector": "{}text", "serviceAccountName": "text",
    "serviceAccount": "text", "automountServiceAccountToken": "bool", "nodeName": "text", "hostNetwork": "flag",
    "hostPID": "flag", "hostIPC": "flag", "shareProcessNamespace": "bool", "securityContext": "PodSecurity",
    "imagePullSecrets": "[]Named", "hostname": "text", "subdomain": "text", "affinity": "object",
    "schedulerName": "text", "tolerations": "[]Toleration", "hostAliases": "[]HostAlias", "priorityClassName": "text",
    "priority": "int", "dnsConfig": "object", "readinessGates": "[]object", "runtimeClassName": "text",
    "enableServiceLinks": "bool", "preemptionPolicy": "text", "overhead": "{}quantity",
    "topologySpreadConstraints": "[]object", "setHostnameAsFQDN": "bool", "os": "Named", "hostUsers": "bool",
    "schedulingGates": "[]Named", "resourceClaims": "[]object", "resources": "Resources", "hostnameOverride": "text",
    "workloadRef": "object"},
  "Named": {"name": "text"},
  "Pair": {"name": "text", "value": "text"},
  "Toleration": {"key": "text", "operator": "text", "value": "text", "effect": "text", "tolerationSeconds": "int"},
  "HostAlias": {"ip": "text", "hostnames": "[]text"},
  "PodSecurity": {"seLinuxOptions": "object", "windowsOptions": "object", "runAsUser": "int", "runAsGroup": "int",
    "runAsNonRoot": "bool", "supplementalGroups": "[]int", "supplementalGroupsPolicy": "text", "fsGroup": "int",
    "sysctls": "[]Pair", "fsGroupChangePolicy": "text", "seccompProfile": "object", "appArmorProfile": "object",
    "seLinuxChangePolicy": "text"},
  "Volume": {"name": "text", "emptyDir": "EmptyDir", "secret": "SecretFiles", "configMap": "ConfigMapFiles",
    "persistentVolumeClaim": "Claim", "hostPath": "object", "projected": "object", "downwardAPI": "object",
    "csi": "object", "ephemeral": "object", "image": "object", "nfs": "object", "iscsi": "object", "fc": "object",
    "awsElasticBlockStore": "object", "azureDisk": "object", "azureFile": "object", "cephfs": "object",
    "cinder": "object", "flexVolume": "object", "flocker": "object", "gcePersistentDisk": "object", "gitRepo": "object",
    "glusterfs": "object", "photonPersistentDisk": "object", "portworxVolume": "object", "quobyte": "object",
    "rbd": "object", "scaleIO": "object", "storageos": "object", "vsphereVolume": "object"},
  "EmptyDir": {"medium": "text", "sizeLimit": "quantity"},
  "SecretFiles": {"secretName": "text", "items": "[]File", "defaultMode": "int", "optional": "bool"},
  "ConfigMapFiles": {"name": "text", "items": "[]File", "defaultMode": "int", "optional": "bool"},
  "File": {"key": "text", "path": "text", "mode": "int"},
  "Claim": {"claimName": "text", "readOnly": "flag"},

  "Container": {"name": "text", "image": "text", "command": "[]text", "args": "[]text", "workingDir": "text",
    "ports": "[]Port", "envFrom": "[]object", "env": "[]Variable", "resources": "Resources", "resizePolicy": "[]object",
    "restartPolicy": "text", "restartPolicyRules": "[]object", "volumeMounts": "[]Mount", "volumeDevices": "[]object",
    "livenessProbe": "Probe", "readinessProbe": "Probe", "startupProbe": "Probe", "lifecycle": "Lifecycle",
    "terminationMessagePath": "text", "terminationMessagePolicy": "text", "imagePullPolicy": "text",
    "securityContext": "Security", "stdin": "flag", "stdinOnce": "flag", "tty": "flag"},
  "Port": {"name": "text", "hostPort": "count", "containerPort": "int", "protocol": "text", "hostIP": "text"},
  "Variable": {"name": "text", "value": "text", "valueFrom": "object"},
  "Resources": {"limits": "{}quantity", "requests": "{}quantity", "claims": "[]object"},
  "Mount": {"name": "text", "readOnly": "flag", "recursiveReadOnly": "text", "mountPath": "text", "subPath": "text",
    "mountPropagation": "text", "subPathExpr": "text"},
  "Probe": {"exec": "Exec", "httpGet": "Get", "tcpSocket": "Socket", "grpc": "object", "initialDelaySeconds": "count",
    "timeoutSeconds": "count", "periodSeconds": "count", "successThreshold": "count", "failureThreshold": "count",
    "terminationGracePeriodSeconds": "int"},
  "Lifecycle": {"postStart": "Hook", "preStop": "Hook", "stopSignal": "text"},
  "Hook": {"exec": "Exec", "httpGet": "Get", "tcpSocket": "Socket", "sleep": "object"},
  "Exec": {"command": "[]text"},
  "Get": {"path": "text", "port": "port", "host": "text", "scheme": "text", "httpHeaders": "[]Pair"},
  "Socket": {"port": "port", "host": "text"},
  "Security": {"capabilities": "Capabilities", "privileged": "bool", "seLinuxOptions": "object",
    "windowsOptions": "object", "runAsUser": "int", "runAsGroup": "int", "runAsNonRoot": "bool",
    "readOnlyRootFilesystem": "bool", "allowPrivilegeEscalation": "bool", "procMount": "text",
    "seccompProfile": "object", "appArmorProfile": "object"},
  "Capabilities": {"add": "[]text", "drop": "[]text"}})")
                                 .to_members();
  return all;
}

// What the value should have been, if it is not of this type.
std::string_view unmet_expectation(const Json& value, std::string_view type) {
  const bool is_integer = value.type() == Json::Type::integer;
  if (type == "text") return value.is_string() ? "" : "a string";
  if (type == "bool" || type == "flag") return value.type() == Json::Type::boolean ? "" : "true or false";
  if (type == "int" || type == "count") return is_integer ? "" : "a whole number";
  if (type == "port") return is_integer || value.is_string() ? "" : "a port's number or name";
  if (type == "quantity") return Quantity::from_json(value) ? "" : "a quantity";
  if (type.starts_with("[]")) return value.is_array() ? "" : "a list";
  return value.is_object() ? "" : "an object";
}

bool means_not_set(const Json& value, std::string_view type) {
  return (type == "text" && value.empty()) || (type == "flag" && !value.boolean()) ||
         (type == "count" && value.integer() == 0);
}

Json conformed(const Json& value, std::string_view type, const std::string& path, std::string& problem) {
  if (const std::string_view expected = unmet_expectation(value, type); !expected.empty()) {
    if (problem.empty()) problem = fmt::format("{} must be {}", path.empty() ? "it" : abridged(path, 200), expected);
    return {};
  }
  if (value.is_array()) {
    Items items;
    for (const Json& item : value.items()) {
      items.push_back(conformed(item, type.substr(2), fmt::format("{}[{}]", path, items.size()), problem));
    }
    return items;
  }
  const bool is_map = type.starts_with("{}");
  const auto fields = types().find(type);
  if (!is_map && fields == types().end()) return value;
  Members members;
  for (const auto& [name, member] : value.members()) {
    const std::string_view inner = is_map ? type.substr(2) : fields->second[name].str();
    if (!member || inner.empty() || name == "$patch") continue;
    const Json kept = conformed(member, inner, fmt::format("{}{}{}", path, path.empty() ? "" : ".", name), problem);
    if (is_map || !means_not_set(kept, inner)) members.emplace(name, kept);
  }
  return members;
}

Checked checked(const Json& value, std::string_view type) {
  Checked result;
  result.value = conformed(value, type, "", result.problem);
  return result;
}

}  // namespace

Checked as_container(const Json& value) { return checked(value, "Container"); }

Checked as_pod_template(const Json& value) { return checked(value, "PodTemplate"); }

const MergeKeys& container_merge_keys() {
  static const MergeKeys keys{
      {"env", "name"}, {"ports", "containerPort"}, {"volumeDevices", "devicePath"}, {"volumeMounts", "mountPath"}};
  return keys;
}

const MergeKeys& pod_template_merge_keys() {
  static const MergeKeys keys{{"metadata.finalizers", ""},       {"spec.hostAliases", "ip"},
                              {"spec.imagePullSecrets", "name"}, {"spec.resourceClaims", "name"},
                              {"spec.schedulingGates", "name"},  {"spec.topologySpreadConstraints", "topologyKey"},
                              {"spec.volumes", "name"}};
  return keys;
}

}  // namespace reckon::devworkspace
