#include "actors/operator_config/operator_config.hpp"

#include <fmt/core.h>

#include "actors/common/plan.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/operator_config/merge.hpp"
#include "actors/operator_config/openshift.hpp"
#include "actors/operator_config/settings.hpp"
#include "events/label_syntax.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view kind = "DevWorkspaceOperatorConfig";
constexpr std::string_view global_name = "devworkspace-operator-config";

// Each config's proxy lies over the cluster's, and not over another config's.
Json layered(const Json& base, const Json& over, const Json& cluster_proxy) {
  const Json merged = merge_config(base, over);
  const Json proxy = over.get("routing.proxyConfig");
  return proxy ? merged.with_path("routing.proxyConfig", merge_proxy(cluster_proxy, proxy)) : merged;
}

Wants wants(const View& view) {
  Wants wants;
  if (view.key == global_config_key(view)) want_openshift(wants);
  return wants;
}

// The global config is merged with the defaults here, once, rather than in each decision of each workspace.
void decide(const View& view, Plan& plan) {
  const Json config = view.object()["config"];
  if (view.key != global_config_key(view)) {
    plan.answer(Json::object({{"config", view.subject ? config.or_else(Json::object()) : Json()}}));
    return plan.because(view.subject ? "it applies to the workspaces that name it" : "there is no such config");
  }
  const Json defaults = platform_defaults(view)
                            .with_path("workspace.projectClone.image", view.setting(project_clone_image_setting))
                            .with_path("workspace.restore.image", view.setting(backup_image_setting))
                            .with_path("routing.apiServerHost", view.setting(api_server_host_setting).unless_empty());
  const Json cluster_proxy = defaults.get("routing.proxyConfig");
  plan.answer(Json::object({{"config", layered(defaults, config, cluster_proxy)}, {"clusterProxy", cluster_proxy}}));
  plan.because(view.subject ? "it applies to every workspace" : "there is no global config, so the defaults apply");
}

Json external_reference(const View& view) { return view.object().get("spec.template.attributes")[config_attribute]; }

// Empty if the reference is absent or malformed.
Key external_key(const Json& reference) {
  const std::string_view ns = reference["namespace"].str();
  const std::string_view name = reference["name"].str();
  return is_dns_label(ns) && is_dns_subdomain(name) ? Key(kind, ns, name) : Key();
}

}  // namespace

const Source& operator_config_source() {
  static const Source source{.id = "devworkspace/configs",
                             .resource = {"controller.devfile.io/v1alpha1", kind, "devworkspaceoperatorconfigs"},
                             .scope = Source::Scope::everywhere,
                             .shape = parse_json(R"({"status": true, "config": {
                                 "routing": true, "workspace": true, "enableExperimentalFeatures": true},
                                 "metadata": {"annotations": {"reckon/pruning": true, "reckon/backup": true}}})")};
  return source;
}

const ActorKind& operator_config_actor() {
  static const ActorKind actor{
      .name = kind, .subject = &operator_config_source(), .on_demand = true, .wants = wants, .decide = decide};
  return actor;
}

Key global_config_key(const View& view) { return {kind, view.setting(config_namespace_setting).str(), global_name}; }

Json global_config(const View& view) { return view.answer_of(global_config_key(view))["config"]; }

void want_config(const View& view, Wants& wants) {
  const Key global = global_config_key(view);
  const Key external = external_key(external_reference(view));
  wants.asks.push_back(global);
  if (!external.empty() && external != global) wants.asks.push_back(external);
}

EffectiveConfig effective_config(const View& view) {
  const Json global = global_config(view);
  const Json reference = external_reference(view);
  if (!reference) return {.config = global};
  const Key key = external_key(reference);
  if (key.empty()) {
    return {global, fmt::format("The attribute {} needs a valid name and namespace; only the global config applies",
                                config_attribute)};
  }
  const Json external = view.answer_of(key)["config"];
  if (!external) {
    return {global, fmt::format("There is no {} {}/{}; only the global config applies", kind, key.ns(), key.name())};
  }
  // Routings know nothing of their workspace's config, so every reader must see the same suffix.
  const Json own = external.with("routing", external["routing"].with("clusterHostSuffix", {}));
  return {.config = layered(global, own, view.answer_of(global_config_key(view))["clusterProxy"])};
}

}  // namespace reckon::devworkspace
