#include "actors/workspace/children.hpp"

#include <fmt/core.h>

#include "actors/workspace/pod_spec.hpp"
#include "actors/workspace/sources.hpp"
#include "events/digest.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::workspace {
namespace {

constexpr std::size_t max_label_value_size = 63;
// What remains of 52 and 63 characters, before a dash and five more. Upstream leaves one to spare.
constexpr std::size_t stateful_set_stem_size = 45;
constexpr std::size_t service_stem_size = 56;

std::string stem(const Blueprint& blueprint) { return fmt::format("ws-{}", object_name(blueprint.workspace)); }

Json selector(const Blueprint& blueprint) {
  const Json name = blueprint.workspace.get("metadata.name");
  return Json::object({{name_label, name}, {"statefulset", name}});
}

Json labelled(const Blueprint& blueprint, const Json& content) {
  const Json labels = Json::object({{name_label, blueprint.workspace.get("metadata.name")}});
  return content.with("metadata", Json::object({{"labels", labels}}));
}

Child generated_child(const ChildKind& kind, const Blueprint& blueprint, std::size_t stem_size, const Json& spec) {
  std::string prefix = stem(blueprint).substr(0, stem_size);
  if (!prefix.ends_with('-')) prefix += '-';
  return {
      .kind = &kind, .name = prefix, .generated = true, .object = labelled(blueprint, Json::object({{"spec", spec}}))};
}

// The Workspace's own metadata wins over the kind's, and the selector over both.
Json pod_metadata(const Blueprint& blueprint) {
  const Json merged =
      apply_merge_patch(blueprint.inherited("podMetadata"), blueprint.own("podMetadata").or_else(Json::object()));
  return Json::object({{"labels", apply_merge_patch(merged["labels"], selector(blueprint))},
                       {"annotations", merged["annotations"].unless_empty()}});
}

Json expand_headers(const Blueprint& blueprint, const Json& headers) {
  Members expanded;
  for (const auto& [name, text] : headers.members())
    expanded.emplace(name, blueprint.expand(text.str(), "request header", name));
  return Json(expanded).unless_empty();
}

Json through_proxy(const Blueprint& blueprint, const Json& route, const Json& proxy) {
  const Json headers = proxy["requestHeaders"];
  const Json request = Json::object({{"set", expand_headers(blueprint, headers["set"])},
                                     {"add", expand_headers(blueprint, headers["add"])},
                                     {"remove", headers["remove"].unless_empty()}});
  return route.with("rewrite", proxy["removePathPrefix"].boolean() ? Json::object({{"uri", "/"}}) : Json())
      .with("headers", request.empty() ? Json() : Json::object({{"request", request}}));
}

}  // namespace

void check_name(std::string_view workspace_name) {
  if (workspace_name.size() > max_label_value_size) {
    throw Flaw(fmt::format("The name {} is longer than the {} characters that a label can hold; choose a shorter one",
                           workspace_name, max_label_value_size));
  }
  if (fmt::format("ws-{}", workspace_name).substr(0, service_stem_size).find('.') != std::string::npos) {
    throw Flaw(
        fmt::format("The name {} has a dot, which a Service's name cannot hold; choose another", workspace_name));
  }
}

Child render_service_account(const Blueprint& blueprint) {
  return {.kind = &child_kinds().service_account, .name = stem(blueprint), .object = labelled(blueprint, {})};
}

std::vector<Child> render_role_bindings(const Blueprint& blueprint, std::string_view service_account) {
  const Json subjects = Json::array({Json::object(
      {{"kind", "ServiceAccount"}, {"name", service_account}, {"namespace", object_namespace(blueprint.workspace)}})});
  std::vector<Child> bindings;
  for (const Json& role : blueprint.inherited("serviceAccount.clusterRoles").items()) {
    const std::string hash = sha256_hex(fmt::format("{}/{}", object_name(blueprint.workspace), role["name"].str()));
    const Json reference =
        Json::object({{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "ClusterRole"}, {"name", role["name"]}});
    bindings.push_back({.kind = &child_kinds().role_binding,
                        .name = fmt::format("{}-{}", stem(blueprint), hash.substr(0, 8)),
                        .object = labelled(blueprint, Json::object({{"roleRef", reference}, {"subjects", subjects}}))});
  }
  return bindings;
}

Child render_stateful_set(const Blueprint& blueprint, std::string_view service_account) {
  const Json pod =
      Json::object({{"metadata", pod_metadata(blueprint)}, {"spec", render_pod_spec(blueprint, service_account)}});
  const Json spec = Json::object({{"replicas", blueprint.paused() ? 0 : 1},
                                  {"selector", Json::object({{"matchLabels", selector(blueprint)}})},
                                  {"template", pod}});
  Child child = generated_child(child_kinds().stateful_set, blueprint, stateful_set_stem_size, spec);
  child.basis = blueprint.workspace.get("spec.podTemplate");
  return child;
}

Child render_service(const Blueprint& blueprint) {
  Items ports;
  for (const Json& port : blueprint.ports().items()) {
    ports.push_back(Json::object(
        {{"name", port_name(port)}, {"port", port["port"]}, {"targetPort", port["port"]}, {"protocol", "TCP"}}));
  }
  const Json spec = Json::object({{"type", "ClusterIP"}, {"selector", selector(blueprint)}, {"ports", ports}});
  return generated_child(child_kinds().service, blueprint, service_stem_size, spec);
}

Child render_virtual_service(const Blueprint& blueprint, std::string_view service, const Mesh& mesh) {
  const Key destination("Service", object_namespace(blueprint.workspace), service);
  Items routes;
  for (const Json& port : blueprint.ports().items()) {
    const Json declared = blueprint.inherited("ports").find("id", port["id"].str());
    if (declared["protocol"].str() != "HTTP") continue;
    const Json route = mesh.route(blueprint.connect_path(port["id"].str()), destination, port["port"]);
    routes.push_back(through_proxy(blueprint, route, declared["httpProxy"]));
  }
  return generated_child(child_kinds().virtual_service, blueprint, service_stem_size, mesh.spec(routes));
}

}  // namespace reckon::workspace
