#include "replay/knock_on.hpp"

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
  if (transition.type != Type::progressed) return nullptr;
  if (is_workload(record.object)) {
    const Fact change = unfinished_change(history, transition.before);
    return change ? change : mover_of(history, transition);
  }
  const bool settles = is_pod(record.object) || record.object.kind() == "PersistentVolumeClaim";
  return settles ? unfinished_change(history, transition.before) : nullptr;
}

}  // namespace reckon
