#include "actors/workspace/sources.hpp"

#include <fmt/core.h>

#include "actors/common/child_source.hpp"
#include "actors/common/istio.hpp"
#include "actors/common/pod_health.hpp"
#include "events/object.hpp"

namespace reckon::workspace {
namespace {

constexpr Resource workspace_resource{"kubeflow.org/v1beta1", "Workspace", "workspaces"};

std::vector<std::string> family_of(const Json& object) {
  return {family_topic(object_namespace(object), label(object, name_label).str())};
}

constexpr Family family{name_label, family_of};

// Events carry no labels, so the name is all that tells ours from the rest.
Json about_a_workspace(const Json& event) {
  const Json about = event["involvedObject"];
  const bool workload = about["kind"].str() == "Pod" || about["kind"].str() == "StatefulSet";
  return workload && about["name"].str().starts_with("ws-") ? event : Json();
}

Sources make_sources() {
  return {
      .workspaces = {.id = "workspaces",
                     .resource = workspace_resource,
                     .shape = parse_json(R"({"spec": true, "status": true})")},
      .remote_workspaces = {.id = "workspaces/remote",
                            .resource = workspace_resource,
                            .scope = Source::Scope::elsewhere,
                            .shape = parse_json(R"({"spec": {"kind": true, "podTemplate": {"options": true}}})")},
      .pods = {.id = "workspaces/pods",
               .resource = {"v1", "Pod", "pods"},
               .label = name_label,
               .shape = pod_shape().with_path("metadata.labels", Json::object({{revision_label, true}})),
               .topics = family_of},
      .warnings = warning_source("workspaces/warnings", about_a_workspace),
      .namespaces = {.id = "namespaces",
                     .resource = {"v1", "Namespace", "namespaces", false},
                     .shape = parse_json(R"({"metadata": {"labels": true}})")},
      .service_accounts =
          child_source("workspaces/serviceaccounts", {"v1", "ServiceAccount", "serviceaccounts"}, family, "{}"),
      .role_bindings =
          child_source("workspaces/rolebindings", {"rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings"},
                       family, R"({"roleRef": true, "subjects": true})"),
      .stateful_sets = child_source("workspaces/statefulsets", {"apps/v1", "StatefulSet", "statefulsets"}, family,
                                    R"({"spec": {"replicas": true, "template": true},
                                        "status": {"observedGeneration": true, "updateRevision": true}})"),
      .services = child_source("workspaces/services", service_resource, family,
                               R"({"spec": {"ports": true, "selector": true, "type": true}})"),
      .virtual_services = virtual_service_source("workspaces/virtualservices", family),
  };
}

}  // namespace

const Sources& sources() {
  static const Sources all = make_sources();
  return all;
}

const ChildKinds& child_kinds() {
  static const ChildKinds all{
      .service_account = {.source = &sources().service_accounts},
      .role_binding = {.source = &sources().role_bindings, .owned = {"subjects"}, .immutable = {"roleRef"}},
      .stateful_set = {.source = &sources().stateful_sets,
                       .owned = {"spec.replicas", "spec.template.spec"},
                       .shared = {"spec.template.metadata.labels", "spec.template.metadata.annotations"}},
      .service = {.source = &sources().services, .owned = {"spec.ports", "spec.selector", "spec.type"}},
      .virtual_service = virtual_service_kind(sources().virtual_services),
  };
  return all;
}

std::string family_topic(std::string_view ns, std::string_view name) {
  return fmt::format("workspace:{}/{}", ns, name);
}

}  // namespace reckon::workspace
