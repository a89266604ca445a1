#include "replay/transition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "events/effect.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "events/source.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

using Type = Transition::Type;

constexpr std::string_view own_manager = "reckon";
constexpr int most_records_ahead = 16;
constexpr int most_records_before_echo = 64;
constexpr Duration longest_lag = 1min;  // Of a watch, or between two clocks.
constexpr Duration same_second = 2s;    // The server's times are cut to seconds.

Items writers_of(const Record& observation) {
  const Json writer = observation.note["writer"];
  Items writers = writer["others"].to_items();
  if (writer) writers.push_back(writer.with("others", {}));
  return writers;
}

bool may_be_ours(const Record& version) {
  const Items writers = writers_of(version);
  const auto is_ours = [](const Json& writer) { return writer["manager"].str() == own_manager; };
  return version.body && (writers.empty() || std::any_of(writers.begin(), writers.end(), is_ours));
}

bool is_within(Duration limit, const Json& writer, const Record& observation) {
  return parse_time(writer["time"].str()).value_or(Instant()) + limit >= observation.time;
}

// A new object has one manager, who has just written it. A pod that came while reckon was down may have more, but its
// owner has decided without it.
bool looks_new(const History& history, const Record& observation) {
  if (object_generation(observation.body) > 1) return false;
  for (const Fact& woken : is_pod(observation.object) ? history.decisions_after(observation) : std::vector<Fact>()) {
    if (history.decision_at(woken->object, observation.seq)) return true;
  }
  const Items writers = writers_of(observation);
  if (writers.empty()) return number(history.reader().first()) == 1;
  return writers.size() == 1 && !writers[0]["subresource"] && is_within(longest_lag, writers[0], observation);
}

bool comes_back(const History& history, const Record& deletion, const Record& last_seen) {
  bool is_back = false;
  int passed = 0;
  const auto visit = [&](const Fact& record) {
    const bool is_object = record->type == RecordType::observation || record->type == RecordType::answer;
    is_back = is_object && last_seen.body && object_uid(record->body) == object_uid(last_seen.body) &&
              !is_terminating(record->body) && is_older(last_seen.note["version"].str(), record->note["version"].str());
    return !is_object && ++passed < most_records_ahead;
  };
  history.scan(deletion.object, visit, next(deletion.seq));
  return is_back;
}

Type type_of(const Transition& transition) {
  const Record& record = *transition.record;
  if (is_terminating(record.body) && !is_terminating(transition.before->body)) return Type::terminating;
  if (is_pod(record.object) || record.object.kind() == "Event") return Type::progressed;
  const bool only_status = std::all_of(transition.changes.begin(), transition.changes.end(), is_status);
  const bool same_spec = object_generation(record.body) == object_generation(transition.before->body);
  return only_status && same_spec ? Type::progressed : Type::edited;
}

// Whether the change is what the request asks for.
bool carries_out(const Transition& transition, const Json& effect) {
  const std::string_view verb = effect["verb"].str();
  if (verb == name_of(Verb::remove)) return transition.is_end();
  if (verb == name_of(Verb::create)) return transition.type == Type::made || transition.type == Type::first_seen;
  if (!transition.before) return false;
  const Json before = transition.before->body;
  if (transition.type == Type::gone) return is_terminating(before) && effect.get("body.metadata.finalizers");
  const Changes asked = object_changes(before, apply_merge_patch(before, effect["body"]));
  return std::find_first_of(asked.begin(), asked.end(), transition.changes.begin(), transition.changes.end()) !=
         asked.end();
}

// A write to a resource that its actor does not keep as a child has no `answer`: the object is in the outcome.
bool has_as_result(const Record& outcome, const Record& version) {
  const Json made = outcome.body.get("result.metadata.resourceVersion");
  return made && made == version.note["version"] && is_write(outcome.body) &&
         outcome.body["target"].str() == version.object.text();
}

// The engine ties no echo to such a write, and the actor may have decided again before the echo came.
Fact decision_with_result(const History& history, const Key& actor, const Record& version) {
  Fact decision;
  int passed = 0;
  const auto visit = [&](const Fact& record) {
    if (record->type == RecordType::outcome && !record->causes.empty() && has_as_result(*record, version))
      decision = history.get(record->causes.back());
    return !decision && ++passed < most_records_before_echo && record->time + longest_lag >= version.time;
  };
  history.scan_back(actor, visit, version.seq);
  return decision;
}

bool is_behind(const History& history, const OwnWrite& write, const Transition& transition) {
  const std::int64_t code = write.outcome ? write.outcome->body["code"].integer() : Outcome::unknown;
  if (code == Outcome::unknown) return carries_out(transition, write.effect);
  if (code < 200 || code >= 300) return false;
  const Fact answer = history.get(seq_in(write.outcome->note["answer"]));
  if (answer && answer->note["version"] == transition.record->note["version"]) return true;
  if (has_as_result(*write.outcome, *transition.record)) return true;
  return transition.is_end() && carries_out(transition, write.effect);
}

}  // namespace

Transition transition_of(const History& history, const Fact& version) {
  Transition transition{.record = version, .before = history.version_before(*version)};
  const Fact& before = transition.before;
  if (version->type == RecordType::deletion) {
    transition.type = before && comes_back(history, *version, *before) ? Type::unlabelled : Type::gone;
  } else if (!version->body || (before && !before->body)) {
    transition.type = Type::hidden;
  } else if (!before) {
    transition.type = looks_new(history, *version) ? Type::made : Type::first_seen;
  } else if (object_uid(before->body) != object_uid(version->body)) {
    transition = {.type = Type::made, .record = version};
  } else {
    transition.changes = object_changes(before->body, version->body);
    transition.type = type_of(transition);
  }
  return transition;
}

Author author_of(const Transition& transition) {
  if (transition.record->type == RecordType::deletion || transition.is_end()) return {};
  Items writers = writers_of(*transition.record);
  const auto keep_if_any = [&](const auto& is_likely) {
    if (std::any_of(writers.begin(), writers.end(), is_likely)) std::erase_if(writers, std::not_fn(is_likely));
  };
  const Items earlier = transition.before ? writers_of(*transition.before) : Items();
  const auto is_fresh = [&](const Json& writer) {
    return std::find(earlier.begin(), earlier.end(), writer) == earlier.end();
  };
  const bool of_status = transition.type == Type::progressed;
  if (transition.type != Type::hidden) {
    std::erase_if(writers, [&](const Json& writer) { return !of_status && writer["subresource"] == "status"; });
    keep_if_any([&](const Json& writer) { return (writer["subresource"] == "status") == of_status; });
  }
  std::erase_if(writers, [&](const Json& writer) {
    return !is_fresh(writer) && !is_within(same_second, writer, *transition.record);
  });
  keep_if_any(is_fresh);
  keep_if_any([](const Json& writer) { return writer["manager"].str() != own_manager; });

  Author author;
  std::set<std::string> named;  // A manager has an entry for the status, and one for the rest.
  for (const Json& writer : writers) {
    if (named.insert(writer["manager"].string()).second)
      author.manager += fmt::format("{}{}", author.manager.empty() ? "" : " or ", writer["manager"].str());
    author.time = parse_time(writer["time"].str());
  }
  return author;
}

// The echo of a write may come before its answer, and then names no cause. But an actor does not decide while a request
// of its own is open, so the write is in the latest decision of one of those that the echo woke.
std::optional<OwnWrite> write_behind(const History& history, const Transition& transition) {
  const Record& version = *transition.record;
  std::vector<Fact> candidates;
  if (!version.causes.empty()) candidates.push_back(history.get(version.causes.back()));
  if (candidates.empty()) {
    for (const Fact& woken : history.decisions_after(version)) {
      candidates.push_back(history.decision_at(woken->object, version.seq));
      if (may_be_ours(version)) candidates.push_back(decision_with_result(history, woken->object, version));
    }
  }
  for (const Fact& decision : candidates) {
    if (!decision) continue;
    for (const Json& effect : decision->body.get("made.effects").items()) {
      if (!is_write(effect) || effect["target"].str() != version.object.text()) continue;
      OwnWrite write{decision, effect, history.outcome_of(*decision, effect)};
      if (is_behind(history, write, transition)) return write;
    }
  }
  return std::nullopt;
}

bool walk_back(const History& history, const Key& actor, Seq from, int most, const History::Visit& visit) {
  const auto visit_decision = [&](const Fact& record) {
    if (record->type != RecordType::decision) return true;
    if (--most < 0 || !visit(record)) return false;
    return std::all_of(record->causes.rbegin(), record->causes.rend(), [&](Seq seq) {
      const Fact cause = history.get(seq);
      return !cause || !is_version(*cause) || visit(cause);
    });
  };
  if (!actor.empty()) history.scan_back(actor, visit_decision, from);
  return most >= 0;
}

bool is_pod(const Key& object) { return object.kind() == "Pod"; }

bool is_workload(const Key& object) {
  return object.kind() == "StatefulSet" || object.kind() == "Deployment" || object.kind() == "Job";
}

bool moves_pods(const Json& effect) {
  if (!is_write(effect) || !is_workload(Key(effect["target"].str()))) return false;
  return effect["verb"].str() != name_of(Verb::patch) || effect.get("body.spec.template") ||
         effect.get("body.spec.replicas");
}

bool moves_pods(const Transition& transition) {
  if (!is_workload(transition.record->object) || !transition.is_deliberate()) return false;
  const auto is_of_pods = [](const FieldChange& change) {
    return change.path.starts_with("spec.template") || change.path == "spec.replicas";
  };
  return transition.type == Type::made || transition.is_end() ||
         std::any_of(transition.changes.begin(), transition.changes.end(), is_of_pods);
}

std::string container_restart(const Transition& transition) {
  if (!transition.before || !is_pod(transition.record->object)) return {};
  for (const Json& container : transition.record->body.get("status.containerStatuses").items()) {
    const Json before = transition.before->body.get("status.containerStatuses").find("name", container["name"].str());
    if (container["restartCount"].integer() <= before["restartCount"].integer()) continue;
    const Json end = container.get("lastState.terminated");
    const std::string how =
        end ? fmt::format(": {}, exit code {}", end["reason"].or_else("it ended").str(), end["exitCode"].integer())
            : "";
    return fmt::format("Container {} of Pod {} restarted{}", container["name"].str(), transition.record->object.name(),
                       how);
  }
  return {};
}

}  // namespace reckon
