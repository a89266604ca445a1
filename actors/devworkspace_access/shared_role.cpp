#include "actors/devworkspace_access/shared_role.hpp"

#include <fmt/core.h>

#include "events/object.hpp"

namespace reckon::devworkspace::access {
namespace {

constexpr std::string_view rbac_version = "rbac.authorization.k8s.io/v1";
constexpr std::string_view role_name = "devworkspace-default-role";

Source shared_source(std::string_view id, const Resource& resource, std::string_view content) {
  const Json metadata = parse_json(R"({"labels": true, "annotations": true, "ownerReferences": {"controller": true}})");
  return {.id = id,
          .resource = resource,
          .label = "controller.devfile.io/workspace-rbac=true",
          .shape = parse_json(content).with("metadata", metadata),
          .children = true,
          .topics = [](const Json& object) { return std::vector{shared_topic(object_namespace(object))}; }};
}

Child shared_child(const ChildKind& kind, std::string name, std::string_view field, const Json& value) {
  static const Json labelled = parse_json(R"({"metadata": {"labels": {
      "app.kubernetes.io/name": "devworkspace-workspaces", "app.kubernetes.io/part-of": "devworkspace-operator",
      "controller.devfile.io/workspace-rbac": "true"}}})");
  return {.kind = &kind, .name = std::move(name), .object = labelled.with(field, value), .ownerless = true};
}

Child binding(std::string name, std::string_view role_kind, std::string_view role) {
  static const ChildKind kind{.source = &binding_source(), .owned = {"subjects"}, .immutable = {"roleRef"}};
  return shared_child(kind, std::move(name), "roleRef",
                      Json::object({{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", role_kind}, {"name", role}}));
}

}  // namespace

const Source& role_source() {
  static const Source source =
      shared_source("devworkspaces/roles", {rbac_version, "Role", "roles"}, R"({"rules": true})");
  return source;
}

const Source& binding_source() {
  static const Source source =
      shared_source("devworkspaces/rolebindings", {rbac_version, "RoleBinding", "rolebindings"},
                    R"({"roleRef": true, "subjects": true})");
  return source;
}

std::string shared_topic(std::string_view ns) { return fmt::format("shared-rbac:{}", ns); }

// reckon may grant only what it holds, so deploy/components/devworkspaces/rbac.yaml repeats these rules.
// Their order, and that of the verbs, is upstream's, so that taking over writes nothing.
Child shared_role() {
  static const ChildKind kind{.source = &role_source(), .owned = {"rules"}};
  static const Json rules = parse_json(R"([
      {"apiGroups": [""], "resources": ["pods/exec"], "verbs": ["create"]},
      {"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list", "watch"]},
      {"apiGroups": ["metrics.k8s.io"], "resources": ["pods"], "verbs": ["get", "list", "watch"]},
      {"apiGroups": ["apps", "extensions"], "resources": ["deployments", "replicasets"],
       "verbs": ["get", "list", "watch"]},
      {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get", "list", "create", "patch", "update", "delete"]},
      {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get", "list", "create", "patch", "update", "delete"]},
      {"apiGroups": ["workspace.devfile.io"], "resources": ["devworkspaces"],
       "verbs": ["get", "watch", "list", "patch", "update"]},
      {"apiGroups": ["controller.devfile.io"], "resources": ["devworkspaceroutings"],
       "verbs": ["get", "list", "watch"]},
      {"apiGroups": ["workspace.devfile.io"], "resources": ["devworkspacetemplates"],
       "verbs": ["get", "create", "patch", "update", "delete", "list", "watch"]}])");
  return shared_child(kind, std::string(role_name), "rules", rules);
}

std::vector<Child> shared_bindings(std::string_view ns, bool openshift) {
  std::vector<Child> bindings{binding("devworkspace-default-rolebinding", "Role", role_name)};
  if (openshift) {
    bindings.push_back(binding(fmt::format("devworkspace-registry-image-puller-{}-binding", ns), "ClusterRole",
                               "system:image-puller"));
  }
  return bindings;
}

}  // namespace reckon::devworkspace::access
