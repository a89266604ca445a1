#include "actors/workspace_kind/workspace_kind.hpp"

#include <fmt/core.h>

#include "actors/common/plan.hpp"
#include "actors/common/stamp.hpp"
#include "actors/workspace_kind/sources.hpp"
#include "actors/workspace_kind/usage.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

constexpr std::string_view finalizer = kind_finalizer;

constexpr Duration tally_delay = 2s;

Json asset_reference(const Json& kind, std::string_view asset) { return kind.get("spec.spawner")[asset]["configMap"]; }

Wants wants(const View& view) {
  Wants wants{.tally = true, .all_declared = true};
  for (const std::string_view asset : {"icon", "logo"}) {
    if (const Json reference = asset_reference(view.object(), asset)) {
      wants.topics.push_back(
          kind_image_source().topic({"ConfigMap", reference["namespace"].str(), reference["name"].str()}));
    }
  }
  return wants;
}

Json asset_error(std::string_view type, const std::string& message) {
  return Json::object({{"configMap", Json::object({{"errorType", type}, {"errorMessage", message}})}});
}

Json asset_status(const View& view, std::string_view asset) {
  const Json reference = asset_reference(view.object(), asset);
  if (!reference) return Json::object();
  const std::string_view ns = reference["namespace"].str();
  const std::string_view name = reference["name"].str();
  const std::string_view key = reference["key"].str();
  const Fact images = view.observed(kind_image_source(), ns, name);
  if (!images) {
    return asset_error(
        "NotFound", fmt::format("There is no ConfigMap {}/{} with the label {}", ns, name, kind_image_source().label));
  }
  const Json digest = images->body["sha256"][key];
  if (!digest) return asset_error("KeyNotFound", fmt::format("ConfigMap {}/{} has no key {}", ns, name, key));
  return Json::object({{"sha256", digest}});
}

Json option_counts(const View& view, std::string_view option, std::string (*counter)(std::string_view)) {
  Items counts;
  for (const Json& value : view.object().get("spec.podTemplate.options")[option]["values"].items()) {
    counts.push_back(
        Json::object({{"id", value["id"]}, {"workspaces", view.tally()[counter(value["id"].str())].integer()}}));
  }
  return counts;
}

Json status_of(const View& view, std::int64_t users) {
  return Json::object(
      {{"workspaces", users},
       {"podTemplateOptions", Json::object({{"imageConfig", option_counts(view, "imageConfig", image_counter)},
                                            {"podConfig", option_counts(view, "podConfig", pod_counter)}})},
       {"spawnerIcon", asset_status(view, "icon")},
       {"spawnerLogo", asset_status(view, "logo")}});
}

// Deployments that split a cluster all write this status. When another has changed it and our own view has not moved,
// ours is probably the one that lags, so it gets time to catch up.
void publish_status(Plan& plan, const Json& status) {
  const bool overwritten = plan.recall("published") == digest(status);
  if (plan.publish(status, overwritten ? 2 * tally_delay : 0s)) plan.remember("published", digest(status));
}

void decide(const View& view, Plan& plan) {
  const Json kind = view.object();
  plan.answer(Json::object({{"uid", kind.get("metadata.uid")},
                            {"generation", kind.get("metadata.generation")},
                            {"podTemplate", kind.get("spec.podTemplate")},
                            {"activityRules", kind.get("spec.activityRules")}}));
  if (!kind) return plan.because("there is no such kind");

  const std::int64_t users = view.tally()[workspaces_counter].integer();
  if (users > 0) plan.set_finalizer(finalizer, true);
  if (!view.all_declared()) return plan.because("waiting for every Workspace to declare its kind");
  plan.because(fmt::format("used by {} Workspace{}", users, users == 1 ? "" : "s"));
  if (users == 0) plan.set_finalizer(finalizer, false);
  const Json finalizers = kind.get("metadata.finalizers");
  const bool about_to_go =
      users == 0 && is_terminating(kind) && finalizers.size() == (finalizers.contains(finalizer) ? 1 : 0);
  if (!about_to_go) publish_status(plan, status_of(view, users));
}

}  // namespace

const ActorKind& workspace_kind_actor() {
  static const ActorKind actor{.name = "WorkspaceKind",
                               .subject = &workspace_kind_source(),
                               .tally_delay = tally_delay,
                               .wants = wants,
                               .decide = decide};
  return actor;
}

}  // namespace reckon
