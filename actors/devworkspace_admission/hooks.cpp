#include "actors/devworkspace_admission/hooks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/validation.hpp"
#include "actors/devworkspace_admission/rules.hpp"

namespace reckon::devworkspace {
namespace admission {
namespace {

bool is_about(const AdmissionRequest& request, std::string_view group, std::string_view kind) {
  return request.kind["group"].str() == group && request.kind["kind"] == kind;
}

bool is_write(const AdmissionRequest& request) {
  return request.operation == "CREATE" || request.operation == "UPDATE";
}

bool is_in_devfile_api(const AdmissionRequest& request) { return request.kind["group"] == "workspace.devfile.io"; }

bool is_about_child(const AdmissionRequest& request) {
  static const Json kinds = parse_json(R"({"": ["Pod", "Service"], "apps": ["Deployment"], "batch": ["Job"],
      "networking.k8s.io": ["Ingress"], "route.openshift.io": ["Route"],
      "controller.devfile.io": ["DevWorkspaceRouting", "Component"]})");
  return kinds[request.kind["group"].str()].contains(request.kind["kind"]);
}

Verdict unexpected(const AdmissionRequest& request) {
  if (is_in_devfile_api(request) && request.kind["version"] == "v1alpha1") {
    return {.denial =
                "workspace.devfile.io/v1alpha1 is not supported. Read the object as v1alpha2, and write it as that"};
  }
  return {.denial = fmt::format("This webhook is registered for {} of {}, which it cannot judge. Tell an administrator",
                                cite(request.operation), cite(request.kind["kind"].str()))};
}

bool writes_current(const AdmissionRequest& request, std::string_view kind) {
  return is_write(request) && is_in_devfile_api(request) && request.kind["kind"] == kind &&
         request.kind["version"] == "v1alpha2";
}

Verdict mutate(const AdmissionRequest& request, Lookup& lookup) {
  if (writes_current(request, "DevWorkspace")) return mutate_workspace(request, lookup);
  if (writes_current(request, "DevWorkspaceTemplate")) return mutate_template(request, lookup);
  return is_write(request) && is_about_child(request) ? mutate_child(request, lookup) : unexpected(request);
}

Verdict validate(const AdmissionRequest& request, Lookup& lookup) {
  const bool enters = is_about(request, "", "PodExecOptions") || is_about(request, "", "PodAttachOptions");
  if (enters && request.operation == "CONNECT") return {.denial = entry_refusal(request, lookup)};
  if (!writes_current(request, "DevWorkspace")) return unexpected(request);
  return {.denial = devfile_refusal(request.object.get("spec.template"), request.old_object.get("spec.template"))};
}

}  // namespace

// The map may be missing, and then its keys have no path, so it is set whole.
void patch_map(Verdict& verdict, const Json& object, std::string_view path, std::string_view key, const Json& value) {
  const Json map = object.get(path);
  if (map[key] == value) return;
  std::string pointer = '/' + std::string(path);
  std::replace(pointer.begin(), pointer.end(), '.', '/');
  verdict.patch.push_back(Json::object({{"op", "add"}, {"path", pointer}, {"value", map.with(key, value)}}));
}

}  // namespace admission

const AdmissionHook& mutating_hook() {
  static constexpr AdmissionHook hook{"/mutate", admission::mutate};
  return hook;
}

const AdmissionHook& validating_hook() {
  static constexpr AdmissionHook hook{"/validate", admission::validate};
  return hook;
}

}  // namespace reckon::devworkspace
