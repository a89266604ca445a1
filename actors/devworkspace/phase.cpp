// The phases that are too small for a file of their own.
#include "actors/devworkspace/phase.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/common/stamp.hpp"
#include "actors/devfile/components.hpp"
#include "actors/devfile/home.hpp"
#include "actors/devfile/lifecycle.hpp"
#include "actors/devfile/metadata.hpp"
#include "actors/devfile/resolve.hpp"
#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace/ask_pass_actor.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/imports.hpp"
#include "actors/devworkspace/restoring.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/storage.hpp"
#include "actors/devworkspace_routing/sources.hpp"
#include "actors/operator_config/merge.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

// Each finalizer comes before anything that it would have to clean up, and access only once the storage is ready.
// Where the claim exists, that is one write.
bool has_finalizers(const Start& start, bool leaves_files, bool has_storage) {
  Items finalizers = start.workspace.get("metadata.finalizers").to_items();
  if (leaves_files && !has_finalizer(start.workspace, storage_finalizer)) finalizers.emplace_back(storage_finalizer);
  if (has_storage && !has_finalizer(start.workspace, rbac_finalizer)) finalizers.emplace_back(rbac_finalizer);
  Json patch = leaves_files ? claim_annotation_patch(start.workspace, start.config) : Json::object();
  if (finalizers.size() != start.workspace.get("metadata.finalizers").size())
    patch = patch.with_path("metadata.finalizers", finalizers);
  return patch.empty() || start.plan.edit(patch);
}

bool may_leave_files(const Start& start) {
  return is_shared(storage_type(start.workspace)) && needs_claim(start.devfile, start.pod);
}

void announce_once(Plan& plan, const std::string& notice) {
  const Json said = notice.empty() ? Json() : digest(notice);
  if (said && plan.recall("announced") != said)
    plan.announce({.warning = true, .reason = "NoEffect", .message = notice});
  plan.remember("announced", said);
}

Child render_routing(const Start& start) {
  const Json own_class = start.workspace.get("spec.routingClass").unless_empty();
  Members annotations = access_restriction(start.workspace).to_members();
  annotations.emplace(routing_started_annotation, "true");
  const std::string prefix = own_class.string() + ".routing.controller.devfile.io/";
  for (const auto& [key, value] : start.workspace.get("metadata.annotations").members()) {
    if (key.starts_with(prefix)) annotations.emplace(key, value);
  }
  const Json labels = Json::object({{workspace_id_label, start.id}});
  const Json spec = Json::object({{"devworkspaceId", start.id},
                                  {"routingClass", own_class.or_else(start.config.get("routing.defaultRoutingClass"))},
                                  {"endpoints", endpoints_by_container(start.devfile).or_else(Json::object())},
                                  {"podSelector", labels}});
  return {.kind = &routing_kinds().routing,
          .name = routing_name(start.id),
          .object = Json::object(
              {{"metadata", Json::object({{"labels", labels}, {"annotations", annotations}})}, {"spec", spec}})};
}

Json main_url_of(const Json& routing_status) {
  for (const auto& [container, endpoints] : routing_status["exposedEndpoints"].members()) {
    for (const Json& endpoint : endpoints.items()) {
      if (endpoint.get("attributes.type").str() == "main") return endpoint["url"].unless_empty();
    }
  }
  return {};
}

// The defaults name no images and no registry. And a restriction of overrides is meant to end a run.
bool is_config_at_fault(const Start& start) {
  Json plain = default_config();
  for (const std::string path : {"projectClone.image", "restore.image", "backupCronJob", "overrides"})
    plain = plain.with_path("workspace." + path, start.setting(path));
  return pod_parts(start.workspace, start.id, start.devfile, plain).problem.empty();
}

}  // namespace

Progress progress_of(const Child& child, const ChildState& state) {
  if (state.refused) return Progress::failed(state.problem);
  if (!state.problem.empty()) return Progress::waiting(state.problem);
  if (state.current && !is_terminating(state.live)) return Progress::ready();
  return Progress::waiting(fmt::format("Waiting for {} {}", child.kind->source->resource.kind, child.name));
}

Progress resolve_phase(Start& start) {
  Imports imports;
  if (Progress gathered = gather_imports(start, imports); !gathered.is_ready()) return gathered;
  Resolved resolved = resolve(start.workspace, start.config, imports);
  if (!resolved.problem.empty()) {
    return Progress::failed(resolved.problem, bad_request)
        .from_outside(start.blames_imports || resolve(start.workspace, default_config(), imports).problem.empty());
  }
  start.devfile = resolved.devfile;
  if (Progress noted = note_storage_type(start); !noted.is_ready()) return noted;
  announce_once(start.plan, resolved.notice);
  start.warnings.insert(start.warnings.end(), resolved.warnings.begin(), resolved.warnings.end());
  return Progress::ready("The devfile is complete");
}

Progress components_phase(Start& start) {
  for (std::string warning :
       {add_persistent_home(start.devfile, start.config), post_start_warning(start.devfile, start.config)}) {
    if (!warning.empty()) start.warnings.push_back(std::move(warning));
  }
  const Restoring restoring = prepare_restore(start);
  if (!restoring.progress.is_ready()) return restoring.progress;
  start.pod = pod_parts(start.workspace, start.id, start.devfile, start.config, restoring.registry_secret);
  if (!start.pod.problem.empty())
    return Progress::failed(start.pod.problem, bad_request)
        .from_outside(start.blames_imports || is_config_at_fault(start));
  if (std::string problem = storage_type_problem(start.workspace); !problem.empty())
    return Progress::failed(std::move(problem), bad_request).from_outside(start.blames_imports);
  const std::string problem = ask_pass_problem(start.view);
  return problem.empty() ? Progress::ready() : Progress::waiting(problem);
}

void add_storage_finalizer(const Start& start) {
  if (may_leave_files(start) && find_component_flaw(start.devfile).empty()) has_finalizers(start, true, false);
}

Progress storage_phase(Start& start) {
  const bool will_leave_files = may_leave_files(start);
  Progress storage = mount_volumes(start);
  if (has_finalizers(start, will_leave_files, storage.is_ready()) || storage.has_failed()) return storage;
  const std::string problem = start.plan.edit_problem();
  return Progress::waiting(problem.empty() ? "Adding finalizers" : problem);
}

Progress routing_phase(Start& start) {
  const Child routing = render_routing(start);
  const ChildState state = start.plan.ensure(routing);
  if (Progress progress = progress_of(routing, state); !progress.is_ready()) return progress;

  const Json status = state.live["status"];
  const std::string detail = status["message"].empty() ? "" : ": " + abridged(status["message"].str());
  if (status["phase"].str() == "Failed")
    return Progress::failed(fmt::format("DevWorkspaceRouting {} has failed{}", routing.name, detail));
  if (status["phase"].str() != "Ready") {
    return Progress::waiting(fmt::format("Waiting for the controller of routing class {}{}",
                                         routing.object.get("spec.routingClass").str(), detail));
  }
  start.routing = status;
  start.main_url = main_url_of(status);
  return Progress::ready("Its endpoints are routed");
}

Progress metadata_phase(Start& start) {
  const Json labels = Json::object({{"app.kubernetes.io/name", "devworkspace-controller"},
                                    {"app.kubernetes.io/part-of", "devworkspace-operator"},
                                    {watch_config_map_label, "true"},
                                    {workspace_id_label, start.id}});
  const Json files = metadata_files(start.workspace, start.devfile, start.routing["exposedEndpoints"]);
  const Child config_map{.kind = &workspace_children().config_map,
                         .name = start.id + "-metadata",
                         .object = Json::object({{"metadata", Json::object({{"labels", labels}})}, {"data", files}})};
  mount_metadata(start.pod, config_map.name);
  return progress_of(config_map, start.plan.ensure(config_map));
}

}  // namespace reckon::devworkspace
