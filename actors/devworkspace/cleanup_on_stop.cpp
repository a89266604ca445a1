#include "actors/devworkspace/cleanup_on_stop.hpp"

#include <fmt/core.h>

#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

// The objects of `kubernetes` components have an owner but no controller.
bool is_sole_property(const Json& object, const Json& workspace) {
  const Json owners = object.get("metadata.ownerReferences");
  return owners.size() == 1 && owners.at(0)["uid"].str() == object_uid(workspace);
}

std::vector<std::string> family_of(const Json& secret) {
  return {family_topic(object_namespace(secret), label(secret, workspace_id_label).str())};
}

}  // namespace

const Source& owned_secret_source() {
  static const Source source{.id = "devworkspaces/owned-secrets",
                             .resource = {"v1", "Secret", "secrets"},
                             .label = workspace_id_label,
                             .shape = parse_json(R"({"metadata": {"ownerReferences": {"uid": true, "controller": true},
                                 "labels": {"controller.devfile.io/devworkspace_id": true}}})"),
                             .topics = family_of};
  return source;
}

Progress remove_children(const View& view, Plan& plan) {
  static const ChildKind secret{.source = &owned_secret_source()};
  const Json workspace = view.object();
  std::string awaited;
  std::string problem;
  const auto note = [&](std::string refusal) {
    if (!refusal.empty()) problem = std::move(refusal);
  };
  for (const ChildKind* kind :
       {&secret, &workspace_children().config_map, &routing_kinds().routing, &workspace_children().deployment}) {
    note(plan.prune(*kind));
    for (const Fact& child : view.observed(*kind->source)) {
      const bool is_pruned = is_controlled_by(child->body, workspace);
      if (!is_pruned && !is_sole_property(child->body, workspace)) continue;
      if (!is_pruned) note(plan.remove(*kind->source, child));
      awaited = fmt::format("Waiting for {} {} to go", kind->source->resource.kind, child->object.name());
    }
  }
  if (!problem.empty()) return Progress::waiting(problem);
  return awaited.empty() ? Progress::ready("The workspace is stopped") : Progress::waiting(awaited);
}

}  // namespace reckon::devworkspace
