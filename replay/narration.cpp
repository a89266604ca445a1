#include "replay/narration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "actors/common/decision.hpp"
#include "actors/common/names.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "replay/knock_on.hpp"
#include "replay/standing.hpp"
#include "replay/summary.hpp"
#include "replay/write_impact.hpp"

namespace reckon {
namespace {

using Kind = Step::Kind;
using Type = Transition::Type;

constexpr std::size_t longest_quote = 300;
constexpr std::string_view hidden = "(hidden, since it may hold a Secret's values)";

struct Wording {
  Verb verb;
  std::string_view plain;
  std::string_view past;
};
constexpr std::array<Wording, 8> wordings{{{Verb::create, "create", "created"},
                                           {Verb::patch, "update", "updated"},
                                           {Verb::patch_status, "update the status of", "updated the status of"},
                                           {Verb::remove, "delete", "deleted"},
                                           {Verb::read, "read", "read"},
                                           {Verb::list, "list", "listed"},
                                           {Verb::fetch, "probe", "probed"},
                                           {Verb::exec, "run a probe in", "ran a probe in"}}};

Wording wording_of(const Json& effect) {
  if (is_download(Key(effect["target"].str()))) return {Verb::fetch, "download", "downloaded"};
  const auto* found = std::find_if(wordings.begin(), wordings.end(),
                                   [&](const Wording& one) { return name_of(one.verb) == effect["verb"].str(); });
  return found != wordings.end() ? *found : Wording{Verb::read, "look up", "looked up"};
}

// A key's name has bars for slashes.
std::string url_in(const Key& download) {
  std::string url(download.name());
  std::replace(url.begin(), url.end(), '|', '/');
  return url;
}

Step step_at(const Record& record, Kind kind, std::string text) {
  return {.kind = kind, .seq = record.seq, .time = record.time, .object = record.object, .text = std::move(text)};
}

// Kubernetes' controllers stamp every change with times and counters, which tell a reader nothing.
Changes worth_telling(Changes changes) {
  std::erase_if(changes, [](const FieldChange& change) {
    const std::string_view path = change.path;
    return is_status(change) && (path.ends_with("Time") || path.ends_with(".observedGeneration"));
  });
  return changes;
}

// Counts each step that says what an earlier one did, in that one.
std::vector<Step> without_repeats(std::vector<Step> steps, Seq event) {
  std::vector<Step> kept;
  std::map<std::string, std::size_t> first;
  for (Step& step : steps) {
    const std::string gist = step.text + step.outcome + to_json(step.changes).dump();
    const auto [found, is_new] = first.try_emplace(gist, kept.size());
    if (is_new || step.seq == event) {
      kept.push_back(std::move(step));
    } else if (step.kind != Kind::decision) {
      ++kept[found->second].repeats;
    }
  }
  return kept;
}

// A message passes on what an edit did, which is told already.
void drop_passed_on(std::vector<Step>& steps) {
  std::set<Key> edited;
  for (Step& step : steps) {
    if (step.kind == Kind::change && !step.changes.empty() && !is_status(step.changes.front()))
      edited.insert(step.object);
    if (step.kind == Kind::message && edited.contains(step.object)) step.changes.clear();
  }
}

}  // namespace

std::string Narrator::name(const Key& object) const {
  if (is_download(object)) return url_in(object);
  return describe(object.ns() == home_ ? Key(object.kind(), "", object.name()) : object);
}

std::vector<Step> Narrator::tell(const Trace& trace, Seq event) const {
  std::set<Seq> timer_setters;
  for (const auto& [seq, link] : trace.links) {
    if (link.record->type == RecordType::timer)
      timer_setters.insert(link.record->causes.begin(), link.record->causes.end());
  }
  std::vector<Step> steps;
  for (const auto& [seq, link] : trace.links) {
    const RecordType type = link.record->type;
    if (type == RecordType::decision) {
      const bool is_needed = seq == event || seq == trace.root || timer_setters.contains(seq);
      const auto following = trace.links.upper_bound(seq);
      const bool is_reported = following != trace.links.end() && following->second.is_aside;
      add_decision(link, is_needed || is_reported, steps);
    } else if (is_version(*link.record)) {
      const Transition change = transition_of(history_, link.record);
      const bool is_told = change.type == Type::gone && change.before && is_terminating(change.before->body);
      if (!is_told || !is_pod(link.record->object) || seq == event) steps.push_back(of_change(change));
    } else if (type == RecordType::message) {
      steps.push_back(of_message(link));
    } else if (type != RecordType::tally || seq == event) {
      steps.push_back(of_other(link));
    }
  }
  // A write stands where its outcome does, which may be after what else its decision led to.
  std::multimap<Seq, Step> ordered;
  for (Step& step : steps) ordered.emplace(step.seq, std::move(step));
  steps.clear();
  for (auto& [seq, step] : ordered) steps.push_back(std::move(step));
  drop_passed_on(steps);
  return without_repeats(std::move(steps), event);
}

// A decision is told if it did something to the cluster, and with what it did. Its reports and reads are left out,
// unless the chain passes through them.
void Narrator::add_decision(const Trace::Link& link, bool is_needed, std::vector<Step>& steps) const {
  const Record& decision = *link.record;
  const std::string_view reason = decision.body ? decision.body.get("made.reason").str() : hidden;
  std::vector<Step> effects;
  for (const Json& effect : decision.body.get("made.effects").items()) {
    const auto passed = link.slots.find(effect["slot"].string());
    if (!changes_things(effect) && passed == link.slots.end()) continue;
    effects.push_back(of_effect(decision, effect, passed != link.slots.end() && passed->second));
    // To wait for what it creates is no news.
    const bool is_plain =
        effect["verb"].str() == name_of(Verb::create) && reason.ends_with(effects.back().object.name());
    is_needed = is_needed || !is_plain;
  }
  if ((is_needed || !decision.body) && !link.is_aside) {
    Step& step = steps.emplace_back(step_at(
        decision, Kind::decision, fmt::format("reckon decided on {}: {}", name(decision.object), abridged(reason))));
    step.withheld = is_withheld(decision);
  }
  steps.insert(steps.end(), effects.begin(), effects.end());
}

Step Narrator::of_effect(const Record& decision, const Json& effect, bool was_seen) const {
  const Fact outcome = history_.outcome_of(decision, effect);
  const Wording wording = wording_of(effect);
  Step step = step_at(outcome ? *outcome : decision, is_probe(wording.verb) ? Kind::probe : Kind::write, "");
  step.object = Key(effect["target"].str());
  step.withheld = is_withheld(decision);
  step.failed = outcome && outcome->body && (is_failure(*outcome) || outcome->body["code"] == Outcome::stale);
  step.changes = changes_by(decision, effect, outcome);
  const std::string target = step.object.empty() ? effect.get("body.url").string() : name(step.object);
  if (step.withheld) {
    step.text = fmt::format("reckon would have {} {}", wording.past, target);
    step.outcome = "not performed: a standby or a dry run";
  } else if (was_seen && (!outcome || step.failed)) {
    step.text = fmt::format("reckon {} {}", wording.past, target);
    step.outcome = "no answer, but the cluster shows it";
    step.failed = false;
  } else if (!outcome || step.failed) {
    step.text = fmt::format("reckon tried to {} {}", wording.plain, target);
    step.outcome = outcome ? describe_result(outcome->body) : "no answer is recorded";
  } else {
    step.text = fmt::format("reckon {} {}", wording.past, target);
    step.outcome = outcome->body ? describe_result(outcome->body) : hidden;
  }
  return step;
}

// The server's answer has its defaults filled in, as the version before had, so it shows what really changed.
Changes Narrator::changes_by(const Record& decision, const Json& effect, const Fact& outcome) const {
  const Verb verb = wording_of(effect).verb;
  if (verb != Verb::patch && verb != Verb::patch_status) return {};
  const Fact seen = history_.seen_by(decision, Key(effect["target"].str()));
  const Json before = seen ? seen->body : Json();
  const Fact answer = outcome && seen ? history_.get(seq_in(outcome->note["answer"])) : nullptr;
  if (answer && answer->body) return worth_telling(object_changes(before, answer->body));
  Changes asked = object_changes(before, apply_merge_patch(before, effect["body"]));
  std::erase_if(asked, is_cosmetic);
  return worth_telling(std::move(asked));
}

Step Narrator::of_change(const Transition& change) const {
  const Author author = author_of(change);
  // The API server writes "unknown" for a client that gives no name.
  Step step = step_at(*change.record, Kind::change,
                      change_text(change, author.manager == "unknown" ? "a nameless client" : author.manager));
  step.manager = author.manager;
  step.manager_time = author.time;
  const bool says_all =
      change.is_end() || change.record->object.kind() == "Event" || !container_restart(change).empty();
  if (!says_all) step.changes = worth_telling(change.changes);
  return step;
}

std::string Narrator::change_text(const Transition& change, const std::string& manager) const {
  const Record& record = *change.record;
  const std::string object = name(record.object);
  if (change.is_end()) return end_text(change);
  if (const Json about = record.body["involvedObject"]) {
    return fmt::format("Kubernetes warned about {} {}: {}: {}", about["kind"].str(), about["name"].str(),
                       record.body["reason"].str(), abridged(record.body["message"].str(), longest_quote));
  }
  if (std::string restart = container_restart(change); !restart.empty()) return restart;
  const auto by = [&](std::string_view verb, std::string_view what) {
    return manager.empty() ? fmt::format("{} was {}", what, verb) : fmt::format("{} {} {}", manager, verb, what);
  };
  switch (change.type) {
    case Type::made:
      return by("created", object);
    case Type::first_seen:
      return fmt::format("reckon saw {}{}; no earlier version is recorded", object,
                         manager.empty() ? "" : ", last changed by " + manager);
    case Type::unlabelled:
      return object + " lost the label by which reckon watches it";
    case Type::hidden:
      return fmt::format("{} {}", by("changed", object), hidden);
    case Type::progressed:
      return manager.empty() ? object + " changed" : by("updated", "the status of " + object);
    default:
      return by("changed", object);
  }
}

std::string Narrator::end_text(const Transition& change) const {
  const Record& record = *change.record;
  const std::string object = name(record.object);
  const Json body = record.body.or_else(change.before ? change.before->body : Json());
  if (change.type == Type::gone && is_terminating(body)) return object + " was gone";
  if (const Json disruption = body.get("status.conditions").find("type", "DisruptionTarget")) {
    return fmt::format("{} was evicted ({}): {}", object, disruption["reason"].str(),
                       abridged(disruption["message"].str(), longest_quote));
  }
  if (record.object.kind() == "Event" || !origin_of(history_, change))
    return fmt::format("somebody deleted {}", object);
  if (is_pod(record.object)) return fmt::format("Kubernetes stopped {}", object);
  return fmt::format("Kubernetes deleted {} with its owner", object);
}

Step Narrator::of_state(const Transition& change) const {
  const Record& record = *change.record;
  const std::string before = change.before ? state_of(change.before->body) : "";
  const std::string after = state_of(record.body);
  const std::string message = state_message_of(record.body);
  const std::string how = before.empty()    ? "became " + after
                          : before == after ? "stayed in " + after
                                            : fmt::format("went from {} to {}", before, after);
  Step step =
      step_at(record, Kind::state,
              fmt::format("{} {}{}{}", name(record.object), how, message.empty() ? "" : ": ", abridged(message)));
  step.failed = is_bad_state(after);
  return step;
}

Step Narrator::of_message(const Trace::Link& link) const {
  const Record& message = *link.record;
  const std::string sender = name(message.object);
  if (message.topic.starts_with(use_prefix)) {
    const std::string used = name(Key(message.topic.substr(use_prefix.size())));
    const bool leaves = !message.body || message.body["!leavers"];
    return step_at(message, Kind::message, fmt::format("{} {} {}", sender, leaves ? "no longer needs" : "needs", used));
  }
  if (message.topic.starts_with("kept:"))
    return step_at(message, Kind::message,
                   fmt::format("reckon found that {} still use {}", message.body ? "others" : "no others", sender));
  if (message.topic.starts_with("granted:")) {
    const std::string account = name(Key("ServiceAccount/" + message.topic.substr(message.topic.find(':') + 1)));
    return step_at(message, Kind::message,
                   fmt::format("{} {} its role", account, message.body[""] ? "has" : "no longer has"));
  }
  if (is_download(message.object))
    return step_at(message, Kind::message, fmt::format("reckon told the importers of {} how it stands", sender));
  if (const Json state = message.body["state"]; state.is_string())
    return step_at(message, Kind::message,
                   fmt::format("reckon told the users of {} that it is {}", sender, state.str()));
  Step step =
      step_at(message, Kind::message,
              fmt::format("reckon told the users of {} {}", sender, link.replaced ? "of the change" : "how it stands"));
  const auto content = [](const Json& body) {
    return body.is_object() ? body.with("generation", {}).with("uid", {}) : body;
  };
  if (link.replaced) step.changes = changes_between(content(link.replaced->body), content(message.body));
  return step;
}

Step Narrator::of_other(const Trace::Link& link) const {
  const Record& record = *link.record;
  if (record.type == RecordType::timer) {
    const Fact setter = record.causes.empty() ? nullptr : history_.get(record.causes.front());
    const std::string after = setter ? " after " + describe(record.time - setter->time) : "";
    return step_at(record, Kind::timer, fmt::format("the timer for {} ran out{}", name(record.object), after));
  }
  if (record.type == RecordType::outcome) {
    const bool is_probe = !is_download(record.object);
    Step step = step_at(record, Kind::probe,
                        fmt::format("a {} of {} ended", is_probe ? "probe" : "download", name(record.object)));
    const std::string_view output = is_probe ? record.body.get("result.output").str() : "";
    step.outcome = record.body ? describe_result(record.body) : hidden;
    if (!output.empty()) step.outcome += ": " + abridged(output, longest_quote);
    step.failed = is_failure(record);
    return step;
  }
  if (record.type == RecordType::role)
    return step_at(record, Kind::process,
                   record.body["leading"].boolean() ? "reckon began to lead" : "reckon stood by");
  Step step = step_at(record, Kind::process, summarize(record));
  if (link.replaced) step.changes = changes_between(link.replaced->body, record.body);
  return step;
}

}  // namespace reckon
