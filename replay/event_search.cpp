#include "replay/event_search.hpp"

#include <algorithm>

#include "events/object.hpp"
#include "replay/naming.hpp"
#include "replay/summary.hpp"
#include "replay/transition.hpp"

namespace reckon {
namespace {

using Type = Transition::Type;
using Test = std::function<bool(const Transition&)>;

// Beyond these, a search goes on by leaps.
constexpr int most_decisions = 200;
constexpr int most_versions = 200;

Fact later(const Fact& a, const Fact& b) { return !a || (b && b->seq > a->seq) ? b : a; }

// With `leaps`, a long run of status changes is skipped, to where the spec last changed.
Fact last_change(const History& history, Fact version, const Test& is_wanted, bool leaps) {
  for (int passed = 0; version; ++passed) {
    if (leaps && passed >= most_versions && object_generation(version->body) != 0)
      version = history.start_of_generation(version);
    const Transition transition = transition_of(history, version);
    if (is_wanted(transition)) return version;
    version = transition.before;
  }
  return nullptr;
}

std::vector<Fact> children_seen(const History& history, const Fact& decision) {
  const Fact subject = decision ? history.get(seq_in(decision->body.get("saw.subject"))) : nullptr;
  if (!subject) return {};
  std::vector<Fact> children = history.get_all(decision->body.get("saw.facts"));
  std::erase_if(children, [&](const Fact& fact) { return !is_child(*fact, *subject); });
  return children;
}

bool has_weighty_write(const Record& decision) {
  for (const Json& effect : decision.body.get("made.effects").items()) {
    const Key target(effect["target"].str());
    const bool holds_work = is_pod(target) || target.kind() == "PersistentVolumeClaim";
    if (moves_pods(effect) || (is_write(effect) && holds_work)) return true;
  }
  return false;
}

bool has_gone_bad(const Transition& change) {
  const Json after = change.record->body;
  const Json before = change.before ? change.before->body : Json();
  return is_bad_state(state_of(after)) &&
         (state_of(before) != state_of(after) || state_message_of(before) != state_message_of(after));
}

// A DevWorkspace goes back to Starting when it loses something that it needs, and says what.
bool is_set_back(const Transition& change) {
  const Json after = change.record->body;
  return change.before && state_of(change.before->body) == "Running" && state_of(after) == "Starting" &&
         !state_message_of(after).starts_with("Waiting for");
}

// An edit to an object that runs something matters by what it does to that.
bool matters(const Transition& change, const Key& actor, bool has_workload) {
  const Key& object = change.record->object;
  const bool was_going = change.before && is_terminating(change.before->body);
  if (is_pod(object)) return (change.is_deliberate() && !was_going) || !container_restart(change).empty();
  if (object != actor) return moves_pods(change);
  if (change.type != Type::edited) return change.is_deliberate() || has_gone_bad(change) || is_set_back(change);
  const bool has_new_spec = object_generation(change.before->body) != object_generation(change.record->body);
  return has_gone_bad(change) || (has_new_spec && !has_workload);
}

}  // namespace

Fact last_that_mattered(const History& history, const Key& actor, Seq at, const Appraisal& appraisal) {
  const Fact& subject = appraisal.version;
  if (subject && subject->type == RecordType::deletion) return subject;
  // What follows a failure is only clearing up.
  if (subject && is_bad_state(state_of(subject->body)) && !is_terminating(subject->body)) {
    if (Fact failure = last_change(history, subject, has_gone_bad, false)) return failure;
  }

  // A kind runs nothing, so only its edits matter, and those lie behind the counts of all its users.
  if (subject && actor.kind() == "WorkspaceKind" && !is_terminating(subject->body) &&
      object_generation(subject->body) != 0) {
    Fact edit = history.start_of_generation(subject);
    if (matters(transition_of(history, edit), actor, false)) return edit;
  }

  const Fact decision = history.decision_at(actor, at);
  std::vector<Fact> children = children_seen(history, decision);
  std::erase_if(children, [](const Fact& child) { return !is_pod(child->object) && !is_workload(child->object); });
  const Test test = [&](const Transition& change) { return matters(change, actor, !children.empty()); };

  Fact event;
  walk_back(history, actor, at, most_decisions, [&](const Fact& record) {
    if (record->type == RecordType::decision) {
      if (has_weighty_write(*record)) event = record;
    } else if (record->object == actor || is_pod(record->object) || is_workload(record->object)) {
      if (test(transition_of(history, record))) event = record;
    }
    return !event;
  });
  if (!event) {
    // Probes or counts fill the actor's history. Its children's are short.
    event = last_change(history, subject, test, true);
    for (const Fact& child : children) event = later(event, last_change(history, child, test, true));
  }
  if (appraisal.standing.waiting) event = later(event, appraisal.began);
  if (!event && subject) event = last_deliberate_change(history, actor, at);
  return event ? event : decision;
}

Fact last_deliberate_change(const History& history, const Key& object, Seq at) {
  const auto test = [](const Transition& change) { return change.type != Type::progressed; };
  return last_change(history, history.version_at(object, at), test, true);
}

Fact last_change_of(const History& history, std::string_view field, const Key& object, Seq at) {
  const Test test = [&](const Transition& change) {
    const Changes changes = change.type == Type::made ? object_changes({}, change.record->body) : change.changes;
    return !changes_to(field, changes).empty();
  };
  const auto search = [&](const Fact& version) {
    // A field of the spec changes only with the generation.
    const Json body = version ? version->body : Json();
    const bool is_elsewhere = !changes_to(field, object_changes({}, body.with("spec", {}))).empty();
    return last_change(history, version, test, !is_elsewhere);
  };
  const Fact decision = history.decision_at(object, at);
  Fact found = search(history.version_at(object, at));
  for (const Fact& child : children_seen(history, decision)) {
    // A pod or an Event only repeats what its workload was told, unless its status is asked about.
    const bool repeats = is_pod(child->object) || child->object.kind() == "Event";
    const Fact change = search(child);
    if (!repeats || !found) found = later(found, change);
  }
  return found;
}

}  // namespace reckon
