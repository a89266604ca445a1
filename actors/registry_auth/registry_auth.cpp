#include "actors/registry_auth/registry_auth.hpp"

#include <fmt/core.h>

#include "actors/common/filled.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "actors/operator_config/settings.hpp"
#include "events/label_syntax.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view kind = "RegistryAuth";
constexpr Resource secret_resource{"v1", "Secret", "secrets"};
constexpr std::string_view credentials_key = ".dockerconfigjson";

const Source& copy_source() {
  static const Source source{.id = "filled/registry-auth",
                             .resource = secret_resource,
                             .field_selector = "metadata.name=devworkspace-backup-registry-auth",
                             .shape = parse_json(R"({"data": true, "immutable": true})"),
                             .children = true};
  return source;
}

const Source& original_source() {
  static const Source source{
      .id = "devworkspaces/registry-secrets",
      .resource = secret_resource,
      .label = "controller.devfile.io/watch-secret=true",
      .shape = parse_json(R"({"data": true, "type": true})"),
      .refine = [](const Json& secret) { return secret["data"][credentials_key] ? secret : Json(); }};
  return source;
}

Key actor_key(const View& view) { return {kind, view.key.ns(), registry_auth_name}; }

Json secret_named_in(const Json& config) { return config.get("workspace.backupCronJob.registry.authSecret"); }

// Empty while nobody needs a copy. Only the global config counts, so that the author of another cannot help
// themselves to a Secret of the config namespace.
Key original_key(const View& view) {
  const Json name = secret_named_in(global_config(view));
  if (view.subject || view.tally()["copies"].integer() == 0 || !is_dns_subdomain(name.str())) return {};
  return {secret_resource.kind, view.setting(config_namespace_setting).str(), name.str()};
}

Wants wants(const View& view) {
  Wants wants{.asks = {global_config_key(view)}, .tally = true};
  if (const Key original = original_key(view); !original.empty()) wants.topics = {original_source().topic(original)};
  return wants;
}

Child copy_of(const Json& original) {
  static const ChildKind secret{.source = &copy_source()};
  Members data;
  for (const auto& [key, digest] : original["data"].members()) {
    data.emplace(key, Json::array({secret_part(original, key)}));
  }
  const Json metadata = Json::object({{"labels", Json::object({{watch_secret_label, "true"}})}});
  return {.kind = &secret,
          .name = std::string(registry_auth_name),
          .object = Json::object({{"metadata", metadata}, {"type", original["type"]}, {"data", data}}),
          .ownerless = true};
}

void decide(const View& view, Plan& plan) {
  plan.answer(Json::object({{"present", view.subject != nullptr}}));
  const Key key = original_key(view);
  if (key.empty()) {
    plan.forget_requests();
    return plan.because(view.subject ? "the namespace has its credentials" : "nobody needs a copy");
  }
  const Fact original = view.observed(original_source(), key.ns(), key.name());
  if (!original) {
    const std::string problem = fmt::format(
        "There is no Secret {}/{} with the label {}=true and the key {} in the namespaces that reckon serves", key.ns(),
        key.name(), watch_secret_label, credentials_key);
    plan.answer(Json::object({{"problem", problem}}));
    return plan.because(problem);
  }
  const ChildState state = ensure_filled(view, plan, copy_of(original->body));
  if (state.refused) plan.answer(Json::object({{"problem", state.problem}}));
  plan.because("a restore or a backup needs a copy of the registry's credentials");
}

}  // namespace

std::vector<const Source*> registry_auth_sources() { return {&copy_source(), &original_source()}; }

const ActorKind& registry_auth_actor() {
  static const ActorKind actor{
      .name = kind, .subject = &copy_source(), .on_demand = true, .wants = wants, .decide = decide};
  return actor;
}

void want_registry_auth(const View& view, Wants& wants) { wants.asks.push_back(actor_key(view)); }

RegistryAuth registry_auth(const View& view, Plan& plan, const Json& config) {
  const Json answer = view.answer_of(actor_key(view));
  if (answer["present"].boolean()) return {.present = true};
  const Json name = secret_named_in(config);
  if (name.empty()) return {};
  if (!is_dns_subdomain(name.str())) return {.problem = fmt::format("No Secret can be named {}", cite(name.str()))};
  if (name != secret_named_in(global_config(view))) {
    return {.problem = fmt::format("Only the global config's authSecret is copied, so {} is not: create the Secret {}",
                                   name.str(), registry_auth_name)};
  }
  plan.use(actor_key(view), Json::object({{"copies", 1}}));
  return {.pending = !answer["problem"], .problem = answer["problem"].string()};
}

}  // namespace reckon::devworkspace
