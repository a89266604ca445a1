#include "adapters/sim/cluster/resources.hpp"

#include <algorithm>
#include <array>

#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr unsigned echoed = ResourceType::echoes_removal;
constexpr unsigned echoed_with_status = echoed | ResourceType::status;
constexpr unsigned counted = ResourceType::status | ResourceType::generation;
constexpr unsigned custom = ResourceType::custom | counted;
constexpr unsigned custom_without_status = ResourceType::custom | ResourceType::generation;
constexpr std::string_view rbac = "rbac.authorization.k8s.io/v1";
constexpr std::string_view admission = "admissionregistration.k8s.io/v1";

// The busiest come first, since they are searched in order.
constexpr auto types = std::to_array<ResourceType>({
    {{"v1", "Pod", "pods"}, counted | echoed},
    {{"v1", "Namespace", "namespaces", false}, echoed_with_status},
    {{"kubeflow.org/v1beta1", "Workspace", "workspaces"}, custom},
    {{"apps/v1", "StatefulSet", "statefulsets"}, counted},
    {{"apps/v1", "Deployment", "deployments"}, counted},
    {{"apps/v1", "ReplicaSet", "replicasets"}, counted},
    {{"coordination.k8s.io/v1", "Lease", "leases"}},
    {{"v1", "Service", "services"}, echoed_with_status},
    {{"v1", "ServiceAccount", "serviceaccounts"}, echoed},
    {{"v1", "ConfigMap", "configmaps"}},
    {{"v1", "Secret", "secrets"}},
    {{"v1", "PersistentVolumeClaim", "persistentvolumeclaims"}, echoed_with_status},
    {{"v1", "PersistentVolume", "persistentvolumes", false}, echoed_with_status},
    {{"v1", "Event", "events"}},
    {{"batch/v1", "Job", "jobs"}, counted},
    {{rbac, "Role", "roles"}},
    {{rbac, "RoleBinding", "rolebindings"}},
    {{rbac, "ClusterRole", "clusterroles", false}},
    {{rbac, "ClusterRoleBinding", "clusterrolebindings", false}},
    {{"networking.k8s.io/v1", "Ingress", "ingresses"}, counted},
    {{"storage.k8s.io/v1", "StorageClass", "storageclasses", false}, echoed},
    {{admission, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", false}},
    {{admission, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", false}},
    {{"kubeflow.org/v1beta1", "WorkspaceKind", "workspacekinds", false}, custom},
    {{"networking.istio.io/v1", "VirtualService", "virtualservices"}, custom},
    {{"route.openshift.io/v1", "Route", "routes"}, custom},
    {{"config.openshift.io/v1", "Proxy", "proxies", false}, custom},
    {{"config.openshift.io/v1", "Ingress", "ingresses", false}, custom, "Ingress.config.openshift.io"},
    {{"image.openshift.io/v1", "ImageStream", "imagestreams"}, custom},
    {{"workspace.devfile.io/v1alpha2", "DevWorkspace", "devworkspaces"}, custom},
    {{"workspace.devfile.io/v1alpha2", "DevWorkspaceTemplate", "devworkspacetemplates"}, custom_without_status},
    {{"controller.devfile.io/v1alpha1", "DevWorkspaceRouting", "devworkspaceroutings"}, custom},
    {{"controller.devfile.io/v1alpha1", "DevWorkspaceOperatorConfig", "devworkspaceoperatorconfigs"}, custom},
    {{"tensorboard.kubeflow.org/v1alpha1", "Tensorboard", "tensorboards"}, custom},
    {{"tinkerbell.org/v1alpha1", "Workflow", "workflows"}, custom},
    {{"tinkerbell.org/v1alpha1", "Template", "templates"}, custom},
    {{"tinkerbell.org/v1alpha1", "Hardware", "hardware"}, custom},
    {{"bmc.tinkerbell.org/v1alpha1", "Job", "jobs"}, custom, "Job.bmc.tinkerbell.org"},
    {{"bmc.tinkerbell.org/v1alpha1", "Task", "tasks"}, custom, "Task.bmc.tinkerbell.org"},
});

template <class Predicate>
const ResourceType* first(Predicate wanted) {
  const auto* found = std::find_if(types.begin(), types.end(), wanted);
  return found == types.end() ? nullptr : found;
}

}  // namespace

std::string_view ResourceType::group() const {
  const std::size_t slash = resource.api_version.find('/');
  return resource.api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::size_t ResourceType::index() const { return static_cast<std::size_t>(this - types.data()); }

std::span<const ResourceType> resource_types() { return types; }

const ResourceType* find_type(std::string_view key_kind) {
  return first([&](const ResourceType& type) { return type.key_kind() == key_kind; });
}

const ResourceType* find_type(std::string_view api_version, std::string_view kind) {
  return first(
      [&](const ResourceType& type) { return type.resource.kind == kind && type.resource.api_version == api_version; });
}

const ResourceType* find_type_by_plural(std::string_view api_version, std::string_view plural) {
  return first([&](const ResourceType& type) {
    return type.resource.plural == plural && type.resource.api_version == api_version;
  });
}

Key key_of(const Json& object) {
  const ResourceType* type = find_type(object["apiVersion"].str(), object["kind"].str());
  return type != nullptr ? type->key(object_namespace(object), object_name(object)) : Key();
}

}  // namespace reckon::sim
