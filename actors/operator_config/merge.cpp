#include "actors/operator_config/merge.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace reckon::devworkspace {
namespace {

enum class Rule : std::uint8_t {
  usual,
  whole,      // Replaces what was there, even with an empty string.
  by_key,     // A map of whole values.
  security,   // At any depth, an empty list counts as not set.
  resources,  // Only the CPU and memory of limits and requests count.
};

// The names are unique within a config, outside the fields that are taken whole or by key.
constexpr std::array<std::pair<std::string_view, Rule>, 11> rules{{{"proxyConfig", Rule::whole},
                                                                   {"tlsCertificateConfigmapRef", Rule::whole},
                                                                   {"defaultTemplate", Rule::whole},
                                                                   {"storageClassName", Rule::whole},
                                                                   {"runtimeClassName", Rule::whole},
                                                                   {"podAnnotations", Rule::by_key},
                                                                   {"podSecurityContext", Rule::security},
                                                                   {"containerSecurityContext", Rule::security},
                                                                   {"resources", Rule::resources},
                                                                   {"defaultContainerResources", Rule::resources},
                                                                   {"containerResourceCaps", Rule::resources}}};

Rule rule_for(std::string_view field, Rule parent) {
  if (parent == Rule::by_key) return Rule::whole;
  if (parent != Rule::usual) return parent;
  const auto* found = std::find_if(rules.begin(), rules.end(), [&](const auto& rule) { return rule.first == field; });
  return found == rules.end() ? Rule::usual : found->second;
}

bool is_resource_field(std::string_view field) {
  return field == "limits" || field == "requests" || field == "cpu" || field == "memory";
}

bool is_set(const Json& value, Rule rule) {
  if (rule == Rule::whole) return !value.is_null();
  return !value.empty() || (value.is_array() && rule != Rule::security);
}

Json merge(const Json& base, const Json& over, Rule rule) {
  if (rule == Rule::whole || !over.is_object()) return over;
  Members merged = base.to_members();
  for (const auto& [field, value] : over.members()) {
    const Rule inner = rule_for(field, rule);
    if (!is_set(value, inner) || (rule == Rule::resources && !is_resource_field(field))) continue;
    merged.insert_or_assign(std::string(field), merge(base[field], value, inner));
  }
  return merged;
}

}  // namespace

const Json& default_config() {
  static const Json config = parse_json(R"({
    "routing": {"defaultRoutingClass": "basic"},
    "workspace": {
      "imagePullPolicy": "Always",
      "deploymentStrategy": "Recreate",
      "pvcName": "claim-devworkspace",
      "defaultStorageSize": {"common": "10Gi", "perWorkspace": "10Gi"},
      "idleTimeout": "15m",
      "progressTimeout": "5m",
      "podSecurityContext": {"runAsUser": 1234, "runAsGroup": 0, "runAsNonRoot": true, "fsGroup": 1234},
      "containerSecurityContext": {},
      "defaultContainerResources": {"limits": {"memory": "256Mi"}, "requests": {"memory": "128Mi"}},
      "projectClone": {
        "resources": {"limits": {"cpu": "1", "memory": "1Gi"}, "requests": {"cpu": "100m", "memory": "128Mi"}}},
      "restore": {
        "resources": {"limits": {"cpu": "500m", "memory": "1Gi"}, "requests": {"cpu": "100m", "memory": "128Mi"}}},
      "cleanupCronJob": {"schedule": "0 0 1 * *", "retainTime": 2592000},
      "backupCronJob": {"schedule": "0 0 1 * *", "backoffLimit": 1},
      "overrides": {
        "restrictedContainerOverrideFields": [
          "securityContext.privileged=true", "securityContext.runAsNonRoot=false", "securityContext.runAsUser=0",
          "securityContext.allowPrivilegeEscalation=true", "securityContext.procMount=Unmasked",
          "securityContext.capabilities.add"],
        "restrictedPodOverrideFields": [
          "hostNetwork=true", "hostPID=true", "hostIPC=true", "securityContext.runAsNonRoot=false",
          "securityContext.runAsUser=0", "volumes.hostPath"]}}})");
  return config;
}

Json merge_config(const Json& base, const Json& over) { return over.empty() ? base : merge(base, over, Rule::usual); }

Json merge_proxy(const Json& cluster, const Json& configured) {
  const auto chosen = [&](std::string_view field) { return configured[field].or_else(cluster[field]).unless_empty(); };
  const bool adds_up = !cluster["noProxy"].empty() && !configured["noProxy"].empty();
  const Json exempt =
      adds_up ? Json(cluster["noProxy"].string() + "," + configured["noProxy"].string()) : chosen("noProxy");
  return Json::object({{"httpProxy", chosen("httpProxy")}, {"httpsProxy", chosen("httpsProxy")}, {"noProxy", exempt}});
}

}  // namespace reckon::devworkspace
