#include "replay/write_impact.hpp"

#include <algorithm>

#include "actors/common/drift.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

bool is_running(const Json& pod) { return !is_terminating(pod) && pod.get("status.phase") == "Running"; }

// A Deployment's pods belong to its ReplicaSets, which nobody watches, so names are what ties them.
std::vector<Key> running_pods(const View& view, const Key& object) {
  std::vector<Key> pods;
  const std::string prefix = std::string(object.name()) + "-";
  for (const Fact& fact : view.facts) {
    const Key& pod = fact->object;
    if (fact->type != RecordType::observation || pod.kind() != "Pod" || !is_running(fact->body)) continue;
    if (object.kind() == "Pod" ? pod == object : pod.ns() == object.ns() && pod.name().starts_with(prefix))
      pods.push_back(pod);
  }
  return pods;
}

bool ends_pods(const Key& object, const Impact& impact) {
  if (object.kind() == "Pod") return impact.deletes;
  if (object.kind() != "StatefulSet" && object.kind() != "Deployment") return false;
  return impact.deletes || std::any_of(impact.changes.begin(), impact.changes.end(), [](const FieldChange& change) {
           return change.path.starts_with("spec.template") || (change.path == "spec.replicas" && change.after == 0);
         });
}

}  // namespace

bool is_cosmetic(const FieldChange& change) {
  const std::size_t dot = change.path.rfind('.');
  if (dot == std::string::npos || change.path.ends_with(']') || is_status(change)) return false;
  const std::string above = change.path.substr(0, dot);
  const std::string parent = above.ends_with(']') ? "item" : above.substr(above.rfind('.') + 1);
  if (parent == "labels" || parent == "annotations" || parent == "data") return false;
  // The field gets a neighbour, since a parent that is left empty would be judged as a whole.
  const auto in_place = [&](const Json& value) {
    return Json::object({{parent, Json::object({{change.path.substr(dot + 1), value}, {"", true}})}});
  };
  return satisfies(in_place(change.before), in_place(change.after), parent, Tolerance{true, true});
}

Json known_object(const View& view, const Key& object) {
  if (view.subject && view.subject->object == object) return view.subject->body;
  for (const auto* facts : {&view.facts, &view.outcomes}) {
    for (const Fact& fact : *facts) {
      const bool is_object = fact->type == RecordType::observation || fact->type == RecordType::answer;
      if (is_object && fact->object == object) return fact->body;
    }
  }
  return {};
}

Json object_after(const View& view, const Key& object, const std::vector<Effect>& effects) {
  Json result = known_object(view, object);
  for (const Effect& effect : effects) {
    if (effect.target != object || !is_write(effect.verb)) continue;
    const bool is_patch = effect.verb == Verb::patch || effect.verb == Verb::patch_status;
    result = is_patch ? apply_merge_patch(result, effect.body) : effect.verb == Verb::create ? effect.body : Json();
  }
  return result;
}

Impact impact_between(const View& view, const Key& object, const Json& before, const Json& after) {
  Impact impact{.creates = !before && after, .deletes = before && !after};
  if (before && after) impact.changes = object_changes(before, after);
  std::erase_if(impact.changes, is_cosmetic);
  if (!ends_pods(object, impact)) return impact;
  impact.pods = running_pods(view, object);
  impact.restarts = !impact.pods.empty() || before.get("status.readyReplicas").integer() > 0;
  return impact;
}

Impact impact_of(const View& view, const Effect& write) {
  return impact_between(view, write.target, known_object(view, write.target),
                        object_after(view, write.target, {write}));
}

}  // namespace reckon
