#include "actors/operator_config/openshift.hpp"

#include "actors/devworkspace_routing/sources.hpp"
#include "actors/operator_config/merge.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view config_version = "config.openshift.io/v1";
constexpr std::string_view singleton = "cluster";  // OpenShift heeds no other object of these kinds.

const Source& proxy_source() {
  static const Source source{
      .id = "devworkspace/cluster-proxy",
      .resource = {config_version, "Proxy", "proxies", false},
      .shape = parse_json(R"({"status": {"httpProxy": true, "httpsProxy": true, "noProxy": true}})"),
      .optional = true};
  return source;
}

const Source& domain_source() {
  static const Source source{.id = "devworkspace/cluster-domain",
                             .resource = {config_version, "Ingress.config.openshift.io", "ingresses", false},
                             .shape = parse_json(R"({"spec": {"domain": true, "appsDomain": true}})"),
                             .optional = true};
  return source;
}

Json part_of(const View& view, const Source& source, std::string_view part) {
  const Fact found = view.observed(source, "", singleton);
  return found ? found->body[part] : Json();
}

// The cluster's SCCs choose a pod's user, and keep its overrides in bounds.
Json workspace_defaults() {
  static const Json contexts = parse_json(R"({"readOnlyRootFilesystem": false, "runAsNonRoot": true,
      "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}})");
  return default_config()["workspace"]
      .with("podSecurityContext", Json::object())
      .with("containerSecurityContext", contexts)
      .with("overrides", Json::object({{"restrictedContainerOverrideFields", Json::array()},
                                       {"restrictedPodOverrideFields", Json::array()}}));
}

}  // namespace

std::vector<const Source*> openshift_sources() { return {&proxy_source(), &domain_source()}; }

void want_openshift(Wants& wants) {
  wants.topics.push_back(openshift_topic());
  for (const Source* source : openshift_sources())
    wants.topics.push_back(source->topic({source->resource.kind, "", singleton}));
}

Json platform_defaults(const View& view) {
  if (!is_openshift(view)) return default_config();
  // This is how OpenShift itself completes the host of a Route that has none.
  const Json domains = part_of(view, domain_source(), "spec");
  const Json suffix = domains["appsDomain"].unless_empty().or_else(domains["domain"].unless_empty());
  return default_config()
      .with("openshift", true)
      .with("workspace", workspace_defaults())
      .with_path("routing.clusterHostSuffix", suffix)
      .with_path("routing.proxyConfig", merge_proxy(part_of(view, proxy_source(), "status"), {}).unless_empty());
}

}  // namespace reckon::devworkspace
