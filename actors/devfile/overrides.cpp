#include "actors/devfile/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/names.hpp"
#include "actors/common/validation.hpp"
#include "actors/devfile/restrictions.hpp"
#include "actors/devfile/vocabulary.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view container_attribute = "container-overrides";
constexpr std::string_view pod_attribute = "pod-overrides";

std::string described(std::string_view attribute, const Json& holder, std::string_view flaw) {
  const std::string place = holder["name"] ? "component " + cite(holder["name"].str()) : "the devfile";
  return fmt::format("The attribute {} of {} {}", attribute, place, flaw);
}

// Reads on from the attribute's name. `fields` are those of the container, or of the pod's spec.
std::string flaw_in(const Checked& typed, const Json& fields, std::initializer_list<std::string_view> fixed,
                    const Json& restrictions) {
  if (!typed.problem.empty()) return "is invalid: " + typed.problem;
  for (const std::string_view field : fixed) {
    if (fields[field] && fields[field] != "") return fmt::format("sets {}, which cannot be overridden", field);
  }
  const std::string broken = broken_restriction(fields, restrictions);
  return broken.empty() ? "" : fmt::format("sets {}, which the config's workspace.overrides forbids", cite(broken));
}

std::string unusable(const PatchError& error) { return "cannot be applied: " + abridged(error.what()); }

Json with_member_of(const Json& pod, const Json& original, std::string_view map, std::string_view key) {
  return pod.with_path(map, pod.get(map).with(key, original.get(map)[key]).unless_empty());
}

Json with_fixed_parts(Json pod, const Json& original, const Json& devfile) {
  const auto keep = [&](std::string_view path) { pod = pod.with_path(path, original.get(path)); };
  keep("spec.containers");
  keep("spec.initContainers");
  if (original.get("spec.nodeSelector")) keep("spec.nodeSelector");
  if (original.get("spec.tolerations")) keep("spec.tolerations");
  if (!devfile["attributes"][runtime_class_attribute].empty()) keep("spec.runtimeClassName");
  pod = with_member_of(pod, original, "metadata.labels", creator_label);
  if (!original.get("metadata.annotations")[restricted_annotation]) return pod;
  return with_member_of(pod, original, "metadata.annotations", restricted_annotation);
}

// The server copies `serviceAccountName` over its older name.
Json with_one_account_name(const Json& pod) {
  const Json name = pod.get("spec.serviceAccountName").or_else(pod.get("spec.serviceAccount"));
  return pod.with("spec", pod["spec"].with("serviceAccountName", name).with("serviceAccount", {}));
}

}  // namespace

Checked with_container_overrides(const Json& container, const Json& component, const Json& config) {
  const Json patch = component["attributes"][container_attribute];
  if (!patch) return {.value = container};
  const std::string flaw = flaw_in(as_container(patch), patch, {"name", "image", "command", "args", "ports", "env"},
                                   config.get("workspace.overrides.restrictedContainerOverrideFields"));
  if (!flaw.empty()) return {.problem = described(container_attribute, component, flaw)};
  try {
    const Json patched = as_container(apply_strategic_merge(container, patch, container_merge_keys())).value;
    return {.value = patched.with("name", container["name"]).with("image", container["image"])};
  } catch (const PatchError& error) {
    return {.problem = described(container_attribute, component, unusable(error))};
  }
}

bool PodOverrides::defines_volume(std::string_view name) const {
  return std::any_of(patches.begin(), patches.end(),
                     [&](const Json& patch) { return !patch.get("spec.volumes").find("name", name).is_null(); });
}

PodOverrides pod_overrides(const Json& devfile, const Json& config) {
  PodOverrides overrides;
  const auto add_from = [&](const Json& holder) {
    const Json patch = holder["attributes"][pod_attribute];
    if (!patch || !overrides.problem.empty()) return;
    const std::string flaw = flaw_in(as_pod_template(patch), patch["spec"], {"containers", "initContainers"},
                                     config.get("workspace.overrides.restrictedPodOverrideFields"));
    if (!flaw.empty()) overrides.problem = described(pod_attribute, holder, flaw);
    overrides.patches.push_back(patch);
  };
  for (const Json& component : devfile["components"].items()) add_from(component);
  add_from(devfile);
  return overrides;
}

std::string override_pod(Json& deployment, const Json& devfile, const Json& config) {
  const PodOverrides overrides = pod_overrides(devfile, config);
  if (overrides.patches.empty() || !overrides.problem.empty()) return overrides.problem;
  const Json original = deployment.get("spec.template");
  Json pod = original.with("spec", original["spec"].with("containers", {}).with("initContainers", {}));
  try {
    for (const Json& patch : overrides.patches) pod = apply_strategic_merge(pod, patch, pod_template_merge_keys());
  } catch (const PatchError& error) {
    return fmt::format("The attribute {} {}", pod_attribute, unusable(error));
  }
  // The patches are sound, so a wrong type here comes from a config or a routing.
  const Checked typed = as_pod_template(pod);
  if (!typed.problem.empty()) return "The pod is invalid: " + typed.problem;
  pod = with_fixed_parts(with_one_account_name(typed.value), original, devfile);
  deployment = deployment.with_path("spec.template", pod);
  return {};
}

}  // namespace reckon::devworkspace
