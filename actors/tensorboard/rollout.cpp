#include "actors/tensorboard/rollout.hpp"

#include <algorithm>

#include "actors/claim/claim.hpp"
#include "actors/claim/mounts.hpp"
#include "actors/common/drift.hpp"
#include "actors/common/restart_policy.hpp"
#include "actors/common/stamp.hpp"
#include "actors/tensorboard/children.hpp"
#include "events/intake.hpp"
#include "events/object.hpp"

namespace reckon::tensorboard {
namespace {

// Any change of preference replaces the pod, so the present one stays unless that would help, or happens anyway.
std::string choose_node(const Mounts& mounts, const Logs& logs, const Server& present, bool serving) {
  const std::vector<std::string>& neighbours = mounts.neighbours_nodes;
  const auto has_neighbour = [&](const std::string& node) {
    return std::find(neighbours.begin(), neighbours.end(), node) != neighbours.end();
  };
  if (neighbours.empty()) return logs.claim == present.logs.claim ? present.node : "";
  const bool is_placed = serving || std::any_of(mounts.own_nodes.begin(), mounts.own_nodes.end(), has_neighbour);
  return has_neighbour(present.node) || (is_placed && logs == present.logs) ? present.node : neighbours.front();
}

// Upstream never changed a pod's image or labels, nor undid an edit to it. Catching up with those is not worth a
// restart at a take-over, so an inherited Deployment waits for its owner's next edit.
bool may_wait(const View& view, const Json& live) {
  const bool inherited = !annotation(live, stamp_annotation);
  return live.get("spec.replicas") == 1 && (inherited || (restarts_wait(view) && is_serving(live)));
}

bool replaces_pod(const Json& live, const Json& wanted) {
  constexpr std::string_view labels = "spec.template.metadata.labels";
  const Items ours = Stamp(live).keys_set(labels);
  const auto is_withdrawn = [&](const Json& key) { return !wanted.get(labels)[key.str()]; };
  return !satisfies(live, wanted, "spec.template", {.claimed = {}}) ||
         std::any_of(ours.begin(), ours.end(), is_withdrawn);
}

}  // namespace

Child wanted_deployment(const View& view, const Logs& logs, const Json& live) {
  const Key claim = claim_key(view.key.ns(), logs.claim);
  const Server present = server_in(live);
  const std::string node = choose_node(claim_mounts(view, claim, view.key.name()), logs, present, is_serving(live));
  Child child = render_deployment(view.object(), {view.setting("tensorboard-image"), logs, node});
  if (!live) return child;
  child.patient = logs == present.logs && node == present.node && may_wait(view, live);

  // A rolling update keeps the old pod until the new one is ready, which on another node waits for the old one's claim.
  const bool holds_claim =
      is_serving(live) && logs.claim == present.logs.claim && claim_report(view, claim).single_node;
  // What a webhook has done to the very pod that we want is no change.
  const bool is_new_wish = Stamp(live).wanted() != digest(child.object);
  const bool must_stop_first = holds_claim && is_new_wish && (logs != present.logs || replaces_pod(live, child.object));
  if (!must_stop_first && live.get("spec.strategy.type") != "Recreate") return child;
  // Otherwise the strategy is no part of the wish, which would then depend on the server's defaults.
  static const ChildKind stopping_first = [&] {
    ChildKind kind = *child.kind;
    kind.owned.emplace_back("spec.strategy");
    return kind;
  }();
  child.kind = &stopping_first;
  child.object = child.object.with_path("spec.strategy.type", "Recreate");
  return child;
}

}  // namespace reckon::tensorboard
