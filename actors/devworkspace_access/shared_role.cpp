#include "actors/devworkspace_access/shared_role.hpp"

#include <fmt/core.h>

#include "actors/devfile/vocabulary.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace::access {
namespace {

constexpr std::string_view rbac_version = "rbac.authorization.k8s.io/v1";
constexpr std::string_view role_name = "devworkspace-default-role";
constexpr std::string_view scc_prefix = "devworkspace-use-";
constexpr std::string_view pusher_prefix = "devworkspace-image-builder-";

std::vector<std::string> topics_of(const Json& object) {
  const std::string_view name = object_name(object);
  const std::string_view ns = object_namespace(object);
  return {name.starts_with(pusher_prefix) ? pusher_topic(ns, name.substr(pusher_prefix.size())) : shared_topic(ns)};
}

Source shared_source(std::string_view id, const Resource& resource, std::string_view content) {
  const Json metadata =
      parse_json(R"({"labels": true, "annotations": true, "ownerReferences": {"uid": true, "controller": true}})");
  return {.id = id,
          .resource = resource,
          .label = "controller.devfile.io/workspace-rbac=true",
          .shape = parse_json(content).with("metadata", metadata),
          .children = true,
          .topics = topics_of};
}

Child shared_child(const ChildKind& kind, std::string name, std::string_view field, const Json& value) {
  static const Json labelled = parse_json(R"({"metadata": {"labels": {
      "app.kubernetes.io/name": "devworkspace-workspaces", "app.kubernetes.io/part-of": "devworkspace-operator",
      "controller.devfile.io/workspace-rbac": "true"}}})");
  return {.kind = &kind, .name = std::move(name), .object = labelled.with(field, value), .ownerless = true};
}

Child binding(std::string name, std::string_view role_kind, std::string_view bound) {
  static const ChildKind kind{.source = &binding_source(), .owned = {"subjects"}, .immutable = {"roleRef"}};
  return shared_child(kind, std::move(name), "roleRef",
                      Json::object({{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", role_kind}, {"name", bound}}));
}

Child role(std::string_view name, const Json& rules) {
  static const ChildKind kind{.source = &role_source(), .owned = {"rules"}};
  return shared_child(kind, std::string(name), "rules", rules);
}

// reckon may grant only what it holds, so deploy/components/devworkspaces/rbac.yaml repeats these rules.
// Their order, and that of the verbs, is upstream's, so that taking over writes nothing.
Child default_role() {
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
  return role(role_name, rules);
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

Grant default_grant(std::string_view ns, bool openshift) {
  Grant grant{default_role(), {binding("devworkspace-default-rolebinding", "Role", role_name)}};
  if (openshift) {
    grant.bindings.push_back(binding(fmt::format("devworkspace-registry-image-puller-{}-binding", ns), "ClusterRole",
                                     "system:image-puller"));
  }
  return grant;
}

Grant scc_grant(std::string_view scc) {
  static const Json use = parse_json(
      R"({"apiGroups": ["security.openshift.io"], "resources": ["securitycontextconstraints"], "verbs": ["use"]})");
  const std::string name = fmt::format("{}{}", scc_prefix, scc);
  return {role(name, Json::array({use.with("resourceNames", Json::array({scc}))})), {binding(name, "Role", name)}};
}

std::string_view scc_granted_by(std::string_view name) {
  return name.starts_with(scc_prefix) ? name.substr(scc_prefix.size()) : "";
}

// It has the label of the shared ones too, so that it needs no watch of its own.
Child pusher_binding(std::string_view ns, std::string_view id, std::string_view account) {
  Child child = binding(fmt::format("{}{}", pusher_prefix, id), "ClusterRole", "system:image-builder");
  const Json labels = child.object.get("metadata.labels").with(workspace_id_label, id);
  child.object =
      child.object.with_path("metadata.labels", labels).with("subjects", Json::array({account_subject(ns, account)}));
  child.ownerless = false;
  return child;
}

std::string pusher_topic(std::string_view ns, std::string_view id) { return fmt::format("pusher:{}/{}", ns, id); }

Json account_subject(std::string_view ns, std::string_view account) {
  return Json::object({{"kind", "ServiceAccount"}, {"name", account}, {"namespace", ns}});
}

}  // namespace reckon::devworkspace::access
