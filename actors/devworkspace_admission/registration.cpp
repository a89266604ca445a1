#include "actors/devworkspace_admission/registration.hpp"

#include <fmt/core.h>

#include "actors/devworkspace_admission/marks.hpp"
#include "events/selector.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view namespace_name_label = "kubernetes.io/metadata.name";

struct Request {
  std::string_view group, version, resource, operation;
};
constexpr Request creation{"workspace.devfile.io", "v1alpha2", "devworkspaces", "CREATE"};
constexpr Request update{"workspace.devfile.io", "v1alpha2", "devworkspaces", "UPDATE"};
constexpr Request exec{"", "v1", "pods/exec", "CONNECT"};

Source configuration_source(std::string_view id, std::string_view kind, std::string_view plural) {
  return {.id = id,
          .resource = {"admissionregistration.k8s.io/v1", kind, plural, false},
          .field_selector = "metadata.name=controller.devfile.io",
          .shape = parse_json(R"({"metadata": {"creationTimestamp": true}, "webhooks": {
              "rules": true, "failurePolicy": true, "namespaceSelector": true, "objectSelector": true,
              "matchConditions": {"name": true}, "clientConfig": {"service": {"name": true}}}})")};
}

const Source& validating_webhooks_source() {
  static const Source source = configuration_source(
      "devworkspace/validating-webhooks", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations");
  return source;
}

// Apart from the namespaces' overrides, so that a label wakes no ordinary workspace. Every namespace has its name as
// a label, so one with no other need not be kept.
const Source& namespace_labels_source() {
  static const Source source{.id = "devworkspace/namespace-labels",
                             .resource = {"v1", "Namespace", "namespaces", false},
                             .shape = parse_json(R"({"metadata": {"labels": true}})"),
                             .refine = [](const Json& ns) {
                               return ns.get("metadata.labels").with(namespace_name_label, {}).empty() ? Json() : ns;
                             }};
  return source;
}

Key key_in(const Source& source, const View& view) {
  return {source.resource.kind, "", &source == &namespace_labels_source() ? view.key.ns() : configuration_name};
}

Json seen(const View& view, const Source& source) {
  const Fact fact = view.observed(source, "", key_in(source, view).name());
  return fact ? fact->body : Json();
}

bool matches(const Json& rule, const Request& request) {
  const auto has = [&](std::string_view list, std::string_view value, std::string_view wildcard = "*") {
    return rule[list].contains(value) || rule[list].contains(wildcard);
  };
  const bool has_resource = rule["resources"].contains("*/*") ||
                            has("resources", request.resource, request.resource == exec.resource ? "pods/*" : "*");
  return has_resource && has("apiGroups", request.group) && has("apiVersions", request.version) &&
         has("operations", request.operation) && rule["scope"] != "Cluster";
}

bool selects(const Json& selector, const Json& labels) {
  return !selector || selector_matches(selector, labels).value_or(false);
}

// A hook that is skipped when it fails, or on a condition that we cannot evaluate, guards nothing for certain.
// With null `namespace_labels`, any namespace will do.
bool intercepts(const Json& configuration, const Request& request, const Json& labels, const Json& namespace_labels) {
  for (const Json& hook : configuration["webhooks"].items()) {
    if (hook["failurePolicy"] == "Ignore" || !hook["matchConditions"].empty()) continue;
    if (namespace_labels && !selects(hook["namespaceSelector"], namespace_labels)) continue;
    if (!selects(hook["objectSelector"], labels)) continue;
    for (const Json& rule : hook["rules"].items()) {
      if (matches(rule, request)) return true;
    }
  }
  return false;
}

bool intercepts_writes(const Json& mutating, const Json& labels, const Json& namespace_labels) {
  return intercepts(mutating, creation, labels, namespace_labels) &&
         intercepts(mutating, update, labels, namespace_labels);
}

// What an import or the default template brings is not known until the workspace starts.
bool may_need_admission(const Json& workspace) {
  const Json spec = workspace["spec"];
  const Json devfile = spec["template"];
  const Json components = devfile["components"];
  if (admission::is_restricted(workspace) || admission::scc_of(devfile)) return true;
  if (components.empty() || devfile["parent"] || !spec["contributions"].empty()) return true;
  for (const Json& component : components.items()) {
    if (component["plugin"] || admission::manifest_of(component)) return true;
  }
  return false;
}

}  // namespace

const Source& mutating_webhooks_source() {
  static const Source source = configuration_source("devworkspace/mutating-webhooks", "MutatingWebhookConfiguration",
                                                    "mutatingwebhookconfigurations");
  return source;
}

std::vector<const Source*> registration_sources() {
  return {&mutating_webhooks_source(), &validating_webhooks_source(), &namespace_labels_source()};
}

void want_registration(const View& view, Wants& wants) {
  if (!may_need_admission(view.object())) return;
  for (const Source* source : registration_sources()) wants.topics.push_back(source->topic(key_in(*source, view)));
}

std::string registration_gap(const View& view) {
  const Json mutating = seen(view, mutating_webhooks_source());
  const Json validating = seen(view, validating_webhooks_source());
  if (!mutating || !validating) return fmt::format("the webhooks {} are not registered", configuration_name);

  const Json workspace = view.object();
  const Json namespace_labels =
      seen(view, namespace_labels_source()).get("metadata.labels").with(namespace_name_label, view.key.ns());
  // An exec request has no labels.
  if (!intercepts_writes(mutating, workspace.get("metadata.labels"), namespace_labels) ||
      !intercepts(validating, exec, {}, namespace_labels))
    return fmt::format("the webhooks {} leave this workspace out, or may be skipped", configuration_name);
  // Both times are whole seconds in UTC, so they compare as text. Within one second, either may have come first.
  if (workspace.get("metadata.creationTimestamp").str() <= mutating.get("metadata.creationTimestamp").str() ||
      !label(workspace, creator_label))
    return "this workspace was made before the webhooks were registered, and must be made again";
  return {};
}

std::vector<Effect> registration_reads(const View& view) {
  std::vector<Effect> reads;
  for (const Source* source : registration_sources()) {
    const std::string id(source->id);
    reads.push_back({.slot = id, .verb = Verb::read, .source = id, .target = key_in(*source, view)});
  }
  return reads;
}

bool is_admitted_by_upstream(const View& view) {
  for (const Json& hook : seen(view, mutating_webhooks_source())["webhooks"].items()) {
    if (hook.get("clientConfig.service.name") == "devworkspace-webhookserver") return true;
  }
  return false;
}

bool selects_workspace(const Json& mutating, const Json& labels) { return intercepts_writes(mutating, labels, {}); }

}  // namespace reckon::devworkspace
