#include "replay/knock_on.hpp"

#include <set>

#include "actors/common/pod_health.hpp"
#include "events/effect.hpp"
#include "events/object.hpp"
#include "replay/naming.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

using Type = Transition::Type;

constexpr int most_decisions = 500;
constexpr int most_versions = 500;
// A controller acts on a changed workload at once. A pod that goes much later goes for some other reason.
constexpr Duration longest_knock_on = 15min;

// Whether it has become what it was asked to be.
bool has_settled(const Record& observation) {
  const Json status = observation.body["status"];
  if (is_pod(observation.object) && status["conditions"]) return is_ready(observation.body);
  if (is_pod(observation.object)) return status["phase"] == "Running" && status["stuck"].empty();
  if (!is_workload(observation.object)) return status["phase"] == "Bound";
  return status["observedGeneration"].integer() >= object_generation(observation.body) &&
         status["readyReplicas"].integer() > 0 && status["updatedReplicas"] == status["replicas"];
}

// The last deliberate change of an object, if it has been on its way ever since.
Fact unfinished_change(const History& history, Fact version) {
  for (int passed = 0; version && passed < most_versions && !has_settled(*version); ++passed) {
    const Transition transition = transition_of(history, version);
    if (transition.is_deliberate()) return version;
    version = transition.before;
  }
  return nullptr;
}

Fact start_of_termination(const History& history, Fact version) {
  for (int passed = 0; version && passed < most_versions && is_terminating(version->body); ++passed) {
    const Fact before = history.version_before(*version);
    if (!before || !is_terminating(before->body)) return version;
    version = before;
  }
  return nullptr;
}

bool has_moved_pods(const History& history, const Record& decision) {
  for (const Json& effect : decision.body.get("made.effects").items()) {
    if (!moves_pods(effect) || is_withheld(decision)) continue;
    const Fact outcome = history.outcome_of(decision, effect);
    const std::int64_t code = outcome ? outcome->body["code"].integer() : Outcome::unknown;
    if (code != Outcome::stale && code < 400) return true;
  }
  return false;
}

// The version with which a workload came to want no pods, if it wanted none when `pod` ended.
Fact scaling_to_zero(const History& history, const Fact& decision, const Record& pod) {
  if (!decision) return nullptr;
  for (const Fact& seen : history.get_all(decision->body.get("saw.facts"))) {
    const Json replicas = seen->body.get("spec.replicas");
    if (!is_workload(seen->object) || replicas.is_null() || replicas.integer() != 0) continue;
    Fact start = history.start_of_generation(seen);
    if (start->seq < pod.seq && pod.time <= start->time + longest_knock_on) return start;
  }
  return nullptr;
}

// Whether the garbage collector takes an object's children, as of this version.
bool gives_up_children(const Transition& change) {
  for (const Json& finalizer : change.record->body.get("metadata.finalizers").items()) {
    if (finalizer.str() == "foregroundDeletion") return is_terminating(change.record->body);
  }
  return change.type == Type::gone;
}

// The end of the owner of a child that has ended, if that came first. The journal's references to owners have only a
// uid, so the owner is looked for among the actors that watched the child. Its name may be another object's by now.
Fact end_of_owner(const History& history, const Transition& child) {
  const Json references = child.before ? child.before->body.get("metadata.ownerReferences") : Json();
  if (references.empty()) return nullptr;
  const Record& record = *child.record;
  std::set<Key> watchers{owner_of(history, record.object, child.before->seq)};
  for (const Fact& woken : history.decisions_after(*child.before)) watchers.insert(woken->object);
  Fact end;
  int passed = 0;
  const auto visit = [&](const Fact& earlier) {
    if (++passed > most_versions || earlier->time + longest_knock_on < record.time) return false;
    if (!is_version(*earlier)) return true;
    const Transition change = transition_of(history, earlier);
    const Json owner = change.before ? change.before->body : earlier->body;
    if (!references.find("uid", owner.get("metadata.uid").str())) return true;
    if (gives_up_children(change)) end = earlier;
    return false;
  };
  for (const Key& watcher : watchers) {
    passed = 0;
    if (!watcher.empty() && watcher != record.object) history.scan_back(watcher, visit, record.seq);
  }
  return end;
}

// Looks through the owner's history for what made a pod come or go. Our decisions serve rather than their echoes, which
// the pod's own watch may overtake.
Fact mover_of(const History& history, const Transition& change) {
  const Record& moved = *change.record;
  const Key owner = owner_of(history, moved.object, moved.seq);
  Seq from = moved.seq;
  for (const Fact& woken : history.decisions_after(moved)) from = woken->object == owner ? woken->seq : from;

  Fact mover;
  walk_back(history, owner, from, most_decisions, [&](const Fact& record) {
    if (record->seq >= moved.seq) return true;
    if (change.type != Type::made && record->time + longest_knock_on < moved.time) return false;
    if (record->type == RecordType::decision) {
      if (has_moved_pods(history, *record)) mover = record;
      return !mover;
    }
    if (!is_pod(record->object) && !is_workload(record->object)) return true;
    const Transition earlier = transition_of(history, record);
    const bool is_pod_end = is_pod(record->object) && earlier.is_end();
    if (moves_pods(earlier) || (is_pod_end && !change.is_end())) mover = record;
    // In a rolling update a pod goes after its successor has come.
    const bool is_last_start = earlier.type == Type::made && (!change.is_end() || record->object == moved.object);
    return !mover && !is_last_start;
  });
  // A controller that lags may make a pod after the order to stop, and then end it.
  if (!mover && is_pod(moved.object) && change.is_end())
    return scaling_to_zero(history, history.decision_at(owner, from), moved);
  return mover;
}

}  // namespace

Fact origin_of(const History& history, const Transition& transition) {
  const Record& record = *transition.record;
  const bool is_ending = transition.before && is_terminating(transition.before->body);
  if (is_ending && transition.type != Type::edited) return start_of_termination(history, transition.before);
  if (record.object.kind() == "Event") {
    const Json about = record.body["involvedObject"];
    const Key object(about["kind"].str(), record.object.ns(), about["name"].str());
    return about ? unfinished_change(history, history.version_at(object, record.seq)) : nullptr;
  }
  if (is_pod(record.object) && transition.is_deliberate()) return mover_of(history, transition);
  if (transition.is_end()) return end_of_owner(history, transition);
  if (transition.type != Type::progressed) return nullptr;
  if (is_workload(record.object)) {
    const Fact change = unfinished_change(history, transition.before);
    return change ? change : mover_of(history, transition);
  }
  const bool settles = is_pod(record.object) || record.object.kind() == "PersistentVolumeClaim";
  return settles ? unfinished_change(history, transition.before) : nullptr;
}

}  // namespace reckon
