#include "replay/takeover.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "actors/engine/shadow.hpp"
#include "actors/engine/step.hpp"
#include "actors/systems.hpp"
#include "replay/rerun.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

constexpr int most_steps = 8;

bool is_workload(const Key& object) {
  constexpr std::array<std::string_view, 7> kinds{
      "Deployment", "Job", "Job.bmc.tinkerbell.org", "PersistentVolumeClaim", "Pod", "Service", "StatefulSet"};
  return std::find(kinds.begin(), kinds.end(), object.kind()) != kinds.end();
}

Fact latest_start(const JournalReader& reader) {
  Fact start;
  reader.scan_back([&](const Fact& record) {
    if (record->type == RecordType::start) start = record;
    if (record->type == RecordType::decision && record->body) start = reader.get(seq_in(record->body.get("saw.start")));
    return !start;
  });
  return start;
}

std::vector<Effect> creates_among(std::vector<Effect> effects, std::set<Key>& targets_seen) {
  std::erase_if(effects, [&](const Effect& effect) {
    return effect.verb != Verb::create || !targets_seen.insert(effect.target).second;
  });
  return effects;
}

// A decider may stop at a child that others need. This supposes that each create succeeds, and asks it again.
std::vector<Effect> later_creates(const ActorKind& kind, View view, const std::vector<Effect>& first) {
  std::vector<Effect> later;
  std::set<Key> targets;
  std::vector<Effect> creates = creates_among(first, targets);
  view.memo = {};
  for (int round = 0; round < most_steps && !creates.empty(); ++round) {
    for (const Effect& create : creates) {
      view.facts.push_back(std::make_shared<const Record>(Record{
          .type = RecordType::observation, .object = create.target, .topic = create.source, .body = create.body}));
    }
    std::sort(view.facts.begin(), view.facts.end(), [](const Fact& a, const Fact& b) {
      return std::tie(a->topic, a->object) < std::tie(b->topic, b->object);
    });
    creates = creates_among(step(kind, view).effects, targets);
    later.insert(later.end(), creates.begin(), creates.end());
  }
  return later;
}

// Empty if nothing is known to follow.
std::string what_follows(const Record& decision, const std::vector<Effect>& effects) {
  if (decision.note["provisional"]) return "it is reading live, and will decide again";
  const auto any = [&](auto test) { return std::any_of(effects.begin(), effects.end(), test); };
  if (any([](const Effect& effect) { return !is_write(effect.verb) && !is_probe(effect.verb); }))
    return "it depends on a live read, which was not performed";
  if (any([](const Effect& effect) { return effect.verb == Verb::create || effect.verb == Verb::remove; }))
    return "its plan goes on once those children have been made or deleted";
  if (any([&](const Effect& effect) { return effect.verb == Verb::patch && effect.target == decision.object; }))
    return "its plan goes on once the object itself has been changed";
  if (any([](const Effect& effect) { return is_probe(effect.verb); }))
    return "it depends on a probe, which was not performed; one that finds a Workspace idle may pause it";
  return {};
}

class Planner {
 public:
  Planner(const History& history, Takeover& plan, Seq start) : history_(history), plan_(plan), start_(start) {}

  void add(const ActorKind& kind, const Key& actor) {
    Fact decision;
    Fact newer;  // The latest version of the object, if the decision came before it.
    history_.reader().scan_object_back(actor, [&](const Fact& record) {
      if (record->type == RecordType::decision) decision = record;
      if (!newer && is_version(*record) && kind.subject != nullptr && record->topic == kind.subject->id) newer = record;
      return !decision;
    });
    const bool is_current = decision && decision->seq > start_;
    const bool exists = newer ? newer->type == RecordType::observation : decision && decision->body.get("saw.subject");
    std::string open = is_current ? add_decision(kind, decision) : "";
    if (is_current && (exists || kind.on_demand)) ++plan_.objects;
    if (!kind.on_demand && exists && (newer || !is_current)) open = "reckon has yet to decide on it as it now is";
    if (!open.empty()) plan_.unfinished.push_back({actor, std::move(open)});
  }

 private:
  // Returns why the plan may go on.
  std::string add_decision(const ActorKind& kind, const Fact& decision) {
    if (!is_withheld(*decision)) return decision->note["provisional"] ? what_follows(*decision, {}) : "";
    if (plan_.role == Takeover::Role::leader) plan_.role = Takeover::Role::standby;
    if (is_censored(*decision) || is_abridged(*decision)) return "the capture has left out some of its decision";

    bool is_whole = true;
    View view = restore_view(*decision, [&](Seq seq) {
      Fact fact = history_.reader().get(seq);
      is_whole = is_whole && fact && !is_censored(*fact);
      return fact;
    });
    std::erase(view.facts, nullptr);
    std::erase(view.outcomes, nullptr);
    const Decision made = decode_made(decision->body["made"]);
    PlannedWrite common{.owner = decision->object, .decision = decision->seq};
    common.hidden = is_censored(*history_.shown(decision));
    if (!common.hidden) common.reason = made.reason;

    for (const Effect& effect : made.effects) add_effect(common, view, effect);
    common.later = true;
    if (is_whole) {
      for (const Effect& effect : later_creates(kind, view, made.effects)) add_effect(common, view, effect);
    }
    return what_follows(*decision, made.effects);
  }

  void add_effect(PlannedWrite write, const View& view, const Effect& effect) {
    if (effect.verb == Verb::patch_status) {
      const std::string kind(effect.target.kind());
      ++plan_.statuses[kind];
      for (const auto& [field, value] : effect.body["status"].members())
        ++plan_.status_fields[kind + ".status." + std::string(field)];
    } else if (is_write(effect.verb)) {
      write.target = effect.target;
      write.impact = impact_of(view, effect);
      write.impact.creates = effect.verb == Verb::create;
      write.impact.deletes = effect.verb == Verb::remove;
      if (write.hidden) write.impact.changes.clear();
      if (write.impact.creates && !write.hidden) write.object = effect.body;
      (is_workload(effect.target) ? plan_.workloads : plan_.others).push_back(std::move(write));
    }
  }

  const History& history_;
  Takeover& plan_;
  Seq start_;
};

std::vector<Key> actors_in(const JournalReader& reader, const TakeoverScope& scope) {
  std::vector<Key> actors;
  for (const std::string& kind : reader.kinds()) {
    if (find_actor_kind(kind) == nullptr) continue;
    reader.scan_keys(kind, scope.ns.empty() ? "" : scope.ns + "/", [&](const Key& key) {
      actors.push_back(key);
      return true;
    });
  }
  return actors;
}

Json json_of(const std::vector<PlannedWrite>& writes) {
  Items items;
  for (const PlannedWrite& write : writes) {
    Items pods;
    for (const Key& pod : write.impact.pods) pods.emplace_back(pod.text());
    items.push_back(Json::object({{"action", action_of(write)},
                                  {"target", write.target.text()},
                                  {"owner", write.owner.text()},
                                  {"seq", number(write.decision)},
                                  {"reason", write.reason},
                                  {"changes", to_json(write.impact.changes)},
                                  {"object", write.object},
                                  {"restarts", write.impact.restarts},
                                  {"pods", pods},
                                  {"later", write.later},
                                  {"hidden", write.hidden}}));
  }
  return items;
}

Json json_of(const std::map<std::string, std::size_t>& counts) {
  Members members;
  for (const auto& [name, count] : counts) members.emplace(name, count);
  return members;
}

}  // namespace

Takeover plan_takeover(const History& history, const TakeoverScope& scope, const JournalReader::OnProgress& progress) {
  const JournalReader& reader = history.reader();
  Takeover plan{.at = reader.last()};
  const Fact start = latest_start(reader);
  if (const Fact last = reader.get(plan.at)) plan.time = last->time;
  if (start && is_shadow(start->body["settings"])) plan.role = Takeover::Role::shadow;
  plan.has_expired = start && start->seq < reader.first();

  Planner planner(history, plan, start ? start->seq : Seq::none);
  const std::vector<Key> actors = scope.owner.empty() ? actors_in(reader, scope) : std::vector{scope.owner};
  std::uint64_t done = 0;
  for (const Key& actor : actors) {
    if (const ActorKind* kind = find_actor_kind(actor.kind())) planner.add(*kind, actor);
    progress(++done, actors.size());
  }
  return plan;
}

std::string_view action_of(const PlannedWrite& write) {
  return write.impact.creates ? "create" : write.impact.deletes ? "delete" : "change";
}

Json to_json(const Takeover& takeover) {
  constexpr std::array<std::string_view, 3> roles{"shadow", "standby", "leader"};
  Items unfinished;
  for (const auto& [object, why] : takeover.unfinished)
    unfinished.push_back(Json::object({{"object", object.text()}, {"why", why}}));
  return Json::object({{"role", roles.at(static_cast<std::size_t>(takeover.role))},
                       {"at", number(takeover.at)},
                       {"time", format_time(takeover.time)},
                       {"objects", takeover.objects},
                       {"expired", takeover.has_expired},
                       {"workloads", json_of(takeover.workloads)},
                       {"others", json_of(takeover.others)},
                       {"statuses", json_of(takeover.statuses)},
                       {"statusFields", json_of(takeover.status_fields)},
                       {"unfinished", unfinished}});
}

}  // namespace reckon
