#include "actors/workspace/admission.hpp"

#include <fmt/core.h>

#include "actors/common/equivalence.hpp"
#include "actors/common/validation.hpp"
#include "actors/workspace_kind/sources.hpp"

namespace reckon {
namespace {

constexpr const char* kind_path = "spec.kind";
constexpr const char* metadata_path = "spec.podTemplate.podMetadata";
// A kind defines its options at the paths at which a Workspace chooses them.
constexpr const char* image_path = "spec.podTemplate.options.imageConfig";
constexpr const char* pod_path = "spec.podTemplate.options.podConfig";

Verdict check_options(const AdmissionRequest& request, const Json& kind) {
  Verdict verdict;
  for (const char* path : {image_path, pod_path}) {
    const std::string_view id = request.object.get(path).str();
    if (!changes(request, path) || kind.get(path)["values"].find("id", id)) continue;
    refuse(verdict, path,
           fmt::format("the WorkspaceKind {} has no option {}", cite(request.object.get(kind_path).str()), cite(id)));
  }
  return verdict;
}

// The kind as last seen; or as it is now, if that would refuse the request, since it may have just gained the option.
Json find_kind(const AdmissionRequest& request, Lookup& lookup) {
  const std::string_view name = request.object.get(kind_path).str();
  if (name.empty()) return {};
  Json kind = lookup.object(workspace_kind_source(), "", name);
  if (!kind || check_options(request, kind).allowed()) return kind;
  return lookup.live_object(workspace_kind_source(), "", name);
}

Verdict refuse_kind(std::string message, std::string_view reason) {
  Verdict verdict;
  refuse(verdict, kind_path, std::move(message), reason);
  return verdict;
}

Verdict review(const AdmissionRequest& request, Lookup& lookup) {
  if (!request.object) return {};
  const bool new_metadata = changes(request, metadata_path);
  // A Workspace whose kind or option has gone can still be paused, relabelled and released.
  if (!new_metadata && !changes(request, kind_path) && !changes(request, image_path) && !changes(request, pod_path)) {
    return {};
  }
  const std::string name = cite(request.object.get(kind_path).str());
  Json kind;
  try {
    kind = find_kind(request, lookup);
  } catch (const std::runtime_error& error) {
    return refuse_kind(fmt::format("the WorkspaceKind {} could not be read: {}", name, error.what()), "InternalError");
  }
  if (!kind) return refuse_kind("there is no WorkspaceKind " + name, invalid_reason);
  Verdict verdict = check_options(request, kind);
  if (new_metadata) check_metadata(request.object.get(metadata_path), metadata_path, verdict);
  return verdict;
}

}  // namespace

const AdmissionHook workspace_hook{"/validate-kubeflow-org-v1beta1-workspace", review};

}  // namespace reckon
