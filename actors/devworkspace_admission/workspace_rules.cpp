// Who may write a DevWorkspace or a template, and what admission adds to it.
#include <fmt/core.h>

#include "actors/common/equivalence.hpp"
#include "actors/devworkspace_admission/authors.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "actors/devworkspace_admission/registration.hpp"
#include "actors/devworkspace_admission/rules.hpp"

namespace reckon::devworkspace::admission {
namespace {

// Where the hook has an object selector, a workspace can be written unseen and then be given labels that it selects.
bool comes_from_outside(const AdmissionRequest& request, Lookup& lookup) {
  const Json before = request.old_object.get("metadata.labels");
  const Json after = request.object.get("metadata.labels");
  if (!request.old_object || before == after) return false;
  const Json hooks = lookup.object(mutating_webhooks_source(), "", configuration_name);
  // The creator label may be about to be put back.
  const Json restored = after.with(creator_label, before[creator_label]);
  return !selects_workspace(hooks, before) && selects_workspace(hooks, restored);
}

std::string identity_refusal(const Json& workspace, const Json& old) {
  const Json id = workspace.get("status.devworkspaceId");
  const Json old_id = old.get("status.devworkspaceId");
  if (!id.empty() && !old_id.empty() && id != old_id) return "A workspace's id cannot be changed";
  const Json creator = label(workspace, creator_label);
  if (creator && creator != label(old, creator_label))
    return fmt::format("The label {} is set when a workspace is made, and cannot be changed", creator_label);
  return {};
}

std::string restriction_refusal(const AdmissionRequest& request, Lookup& lookup) {
  const Json& old = request.old_object;
  if (!is_restricted(old) || is_creator(old, request.user)) return {};
  const bool keeps_spec = equivalent(request.object["spec"].with("started", {}), old["spec"].with("started", {}));
  if ((keeps_spec && is_restricted(request.object)) || is_by_operator(request, lookup)) return {};
  return keeps_spec ? "Only its creator may lift a workspace's restricted access"
                    : "This workspace has restricted access: others than its creator may only start and stop it";
}

std::string update_refusal(const AdmissionRequest& request, Lookup& lookup) {
  std::string refusal = restriction_refusal(request, lookup);
  return refusal.empty() ? identity_refusal(request.object, request.old_object) : refusal;
}

std::string content_refusal(const Json& devfile, const Json& old_devfile, const AdmissionRequest& request,
                            Lookup& lookup) {
  std::string refusal = scc_refusal(devfile, old_devfile, request, lookup);
  return refusal.empty() ? components_refusal(devfile, old_devfile, request, lookup) : refusal;
}

// The grant is undone by the SCC's name, so that name must stay until the workspace goes or asks for none.
std::string swap_refusal(const Json& devfile, const Json& old_devfile) {
  if (!scc_of(devfile) || !scc_of(old_devfile) || scc_of(devfile) == scc_of(old_devfile)) return {};
  return fmt::format("The attribute {} cannot be changed. Make another workspace", scc_attribute);
}

}  // namespace

Verdict mutate_workspace(const AdmissionRequest& request, Lookup& lookup) {
  if (request.old_object) {
    if (std::string refusal = update_refusal(request, lookup); !refusal.empty()) return {.denial = refusal};
  }
  // Nothing that was written unseen is believed, so whoever brings it in makes it anew.
  const bool is_brought_in = comes_from_outside(request, lookup);
  if (is_brought_in && !label(request.old_object, creator_label))
    return {.denial = "This workspace was made without admission, so it has no creator. Make it again"};
  const Json old = is_brought_in ? Json() : request.old_object;
  const Json devfile = request.object.get("spec.template");
  const Json old_devfile = old.get("spec.template");

  Verdict verdict{.denial = swap_refusal(devfile, old_devfile)};
  if (verdict.allowed()) verdict.denial = merge_target_refusal(devfile, old_devfile);
  if (verdict.allowed()) verdict.denial = content_refusal(devfile, old_devfile, request, lookup);
  if (!verdict.allowed()) return verdict;
  verdict.warnings = devfile_warnings(devfile, old_devfile);
  patch_map(verdict, request.object, "metadata.labels", creator_label,
            old ? label(old, creator_label) : Json(request.user["uid"].str()));
  patch_map(verdict, request.object, "metadata.annotations", authors_annotation,
            noted_authors(request.object, old, request.user));
  return verdict;
}

Verdict mutate_template(const AdmissionRequest& request, Lookup& lookup) {
  Verdict verdict{.denial = content_refusal(request.object["spec"], request.old_object["spec"], request, lookup)};
  patch_map(verdict, request.object, "metadata.annotations", authors_annotation,
            noted_authors(request.object, request.old_object, request.user));
  return verdict;
}

}  // namespace reckon::devworkspace::admission
