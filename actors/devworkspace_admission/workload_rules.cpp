// Keeps a workspace's children marked as whose they are, and others out of a restricted one's pods.
#include <fmt/core.h>

#include "actors/common/equivalence.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace_admission/authors.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "actors/devworkspace_admission/rules.hpp"

namespace reckon::devworkspace::admission {
namespace {

// It annotates each Service for which it has made a certificate.
constexpr std::string_view certificate_signer = "system:serviceaccount:openshift-service-ca:service-ca";

bool is_a(const AdmissionRequest& request, std::string_view kind) { return request.kind["kind"] == kind; }
bool is_workload(const AdmissionRequest& request) { return is_a(request, "Pod") || is_a(request, "Deployment"); }

bool is_by_creator_of(const Json& child, const AdmissionRequest& request, Lookup& lookup) {
  const Json creator = label(child, creator_label);
  if (creator != request.user["uid"].str()) return false;
  if (!creator.empty()) return true;
  const Json name = label(child, name_label);
  return !name.empty() &&
         is_creator(lookup.object(workspace_sources().workspaces, request.ns, name.str()), request.user);
}

// An empty id marks what several workspaces share, and has no creator.
std::string unmarked(const Json& object, std::string_view what) {
  const Json id = label(object, workspace_id_label);
  if (id && (id.empty() || label(object, creator_label))) return {};
  return fmt::format("{} needs the label {}", what, id ? creator_label : workspace_id_label);
}

std::string creation_refusal(const AdmissionRequest& request) {
  const Json& object = request.object;
  if (is_a(request, "Pod")) {
    // A workspace from before the webhooks has no creator, and still runs.
    return controller_of(object) && !is_restricted(object) ? "" : unmarked(object, "A workspace's pod");
  }
  if (!is_a(request, "Deployment"))
    return is_restricted(object) ? "Only the operator makes the children of a restricted workspace" : "";
  std::string refusal = unmarked(object, "A workspace's Deployment");
  return refusal.empty() ? unmarked(object.get("spec.template"), "The pod template of a workspace") : refusal;
}

std::string marks_refusal(const Json& object, const Json& old) {
  const auto fixed = [](std::string_view key) { return fmt::format("The label {} cannot be changed", key); };
  const Json id = label(object, workspace_id_label);
  if (label(object, creator_label).str() != label(old, creator_label).str()) return fixed(creator_label);
  if (id && label(old, workspace_id_label).or_else(id) != id) return fixed(workspace_id_label);
  if (!is_restricted(old)) return {};
  if (label(object, name_label) != label(old, name_label)) return fixed(name_label);
  return is_restricted(object) ? "" : fmt::format("The annotation {} cannot be taken back", restricted_annotation);
}

// All that can be changed of a pod and would run somebody else's code in it.
Json images_of(const Json& pod) {
  Items images;
  for (const char* list : {"containers", "initContainers", "ephemeralContainers"}) {
    for (const Json& container : pod["spec"][list].items()) images.push_back(container["image"]);
  }
  return images;
}

bool changes_what_runs(const AdmissionRequest& request) {
  if (is_a(request, "Pod")) return images_of(request.object) != images_of(request.old_object);
  return is_a(request, "Deployment") && changes(request, "spec.template.spec");
}

std::string update_refusal(const AdmissionRequest& request, Lookup& lookup) {
  const Json& old = request.old_object;
  if (!is_workload(request) && !is_restricted(old)) return {};
  if (is_a(request, "Service") && request.user["username"] == certificate_signer) return {};
  std::string refusal = marks_refusal(request.object, old);
  if (refusal.empty() && is_a(request, "Deployment")) {
    // A creator that is left out of the template is put back.
    const Json pod = request.object.get("spec.template");
    const Json creator = label(pod, creator_label).or_else(label(old.get("spec.template"), creator_label));
    refusal = marks_refusal(pod.with_path("metadata.labels", pod.get("metadata.labels").with(creator_label, creator)),
                            old.get("spec.template"));
  }
  if (refusal.empty() && is_restricted(old) && changes_what_runs(request) && !is_by_creator_of(old, request, lookup))
    return "Only its creator may change what runs in a workspace with restricted access";
  return refusal;
}

// Without its id, an object would not come before the webhook again.
void restore_labels(Verdict& verdict, const AdmissionRequest& request, std::string_view path) {
  Json object = request.object;
  for (const std::string_view key : {workspace_id_label, creator_label}) {
    const Json value = object.get(path)[key].or_else(request.old_object.get(path)[key]);
    patch_map(verdict, object, path, key, value);
    object = object.with_path(path, object.get(path).with(key, value));
  }
}

// reckon takes this annotation for what it has downloaded, and runs that with the importer's rights.
void restore_downloads(Verdict& verdict, const AdmissionRequest& request, Lookup& lookup) {
  const Json& old = request.old_object;
  const Json kept = label(old, workspace_id_label) ? annotation(old, downloads_annotation) : Json();
  if (annotation(request.object, downloads_annotation) != kept && !is_by_operator(request, lookup))
    patch_map(verdict, request.object, "metadata.annotations", downloads_annotation, kept);
}

}  // namespace

Verdict mutate_child(const AdmissionRequest& request, Lookup& lookup) {
  const std::string refusal = request.old_object ? update_refusal(request, lookup) : creation_refusal(request);
  if (!refusal.empty() && !is_by_operator(request, lookup)) return {.denial = refusal};
  Verdict verdict;
  if (request.old_object && (is_workload(request) || is_restricted(request.old_object)))
    restore_labels(verdict, request, "metadata.labels");
  if (request.old_object && is_a(request, "Deployment"))
    restore_labels(verdict, request, "spec.template.metadata.labels");
  if (is_a(request, "Deployment")) restore_downloads(verdict, request, lookup);
  return verdict;
}

std::string entry_refusal(const AdmissionRequest& request, Lookup& lookup) {
  // Every pod in the cluster comes here, and a watch could lag behind one that was just made.
  static const Source any_pod{.id = "devworkspace/entered-pods",
                              .resource = {"v1", "Pod", "pods"},
                              .shape = parse_json(R"({"metadata": {"labels": true, "annotations": true}})")};
  const Json pod = request.name.empty() ? Json() : lookup.live_object(any_pod, request.ns, request.name);
  if (!label(pod, workspace_id_label) || !is_restricted(pod) || is_by_creator_of(pod, request, lookup)) return {};
  return "This pod is of a workspace with restricted access, which only its creator may enter";
}

}  // namespace reckon::devworkspace::admission
