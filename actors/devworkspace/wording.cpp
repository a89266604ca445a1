#include "actors/devworkspace/wording.hpp"

#include "actors/common/drift.hpp"
#include "actors/common/stamp.hpp"
#include "actors/devfile/upstream_scripts.hpp"
#include "actors/devworkspace/status.hpp"
#include "events/intake.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view pod_path = "spec.template.spec";

// Others' keys may be there too.
bool has_our_keys(const Json& live, const Json& wanted, std::string_view map, const Stamp& stamp) {
  for (const auto& [key, value] : wanted.get(map).members()) {
    if (live.get(map)[key] != value) return false;
  }
  for (const Json& key : stamp.keys_set(map)) {
    if (live.get(map)[key.str()] != wanted.get(map)[key.str()]) return false;
  }
  return true;
}

}  // namespace

void keep_upstream_wording(const Start& start, const Json& live, Child& deployment) {
  if (live.get("spec.replicas").integer() == 0) return;
  const Json pod = with_upstream_scripts(deployment.object.get(pod_path), live.get(pod_path), start.workspace,
                                         start.devfile, start.config);
  if (!pod) return;
  const Json kept = deployment.object.with_path(pod_path, pod);
  const Stamp stamp(live);
  const Json wish = digest(kept);
  if (!satisfies(live, kept, pod_path, {stamp.claimed(wish), stamp.wanted() == wish})) return;
  for (const std::string_view map : deployment.kind->shared) {
    if (!has_our_keys(live, kept, map, stamp)) return;
  }
  deployment.object = kept;
}

bool spare_inherited_pod(const Start& start, const Json& live, Child& deployment) {
  constexpr std::string_view key = "inherited";
  if (annotation(live, stamp_annotation) || live.get("spec.replicas").integer() != 1) {
    start.plan.remember(key, {});
    return false;
  }
  const Json wish = digest(deployment.object["spec"]);
  if (!start.plan.recall(key) && published_phase(start.workspace) == "Running") start.plan.remember(key, wish);
  if (start.plan.recall(key) != wish) return false;
  deployment.patient = true;
  return true;
}

}  // namespace reckon::devworkspace
