#include "replay/takeover.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "actors/engine/shadow.hpp"
#include "actors/engine/step.hpp"
#include "actors/systems.hpp"
#include "events/object.hpp"
#include "replay/rehearsal.hpp"
#include "replay/rerun.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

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

// Those whose plans may change what an actor sees: whom it asks, and its children that have actors of their own.
std::set<Key> suppliers_of(const View& view, const Wants& wants) {
  std::set<Key> suppliers(wants.asks.begin(), wants.asks.end());
  for (const Fact& fact : view.facts) {
    const bool is_child =
        view.subject && fact->type == RecordType::observation && is_controlled_by(fact->body, view.object());
    if (is_child && find_actor_kind(fact->object.kind()) != nullptr) suppliers.insert(fact->object);
  }
  return suppliers;
}

class Planner {
 public:
  Planner(const History& history, Takeover& plan, Seq start) : history_(history), plan_(plan), start_(start) {}

  void add(const ActorKind& kind, const Key& actor) {
    const Course course = course_of(kind, actor);
    if (course.is_counted) ++plan_.objects;
    if (const std::string& why = course.rehearsal.outlook.open; !why.empty()) plan_.unfinished.push_back({actor, why});
    if (!course.decision) return;
    if (is_withheld(*course.decision) && plan_.role == Takeover::Role::leader) plan_.role = Takeover::Role::standby;

    PlannedWrite common{.owner = actor, .decision = course.decision->seq};
    common.hidden = is_censored(*history_.shown(course.decision));
    if (!common.hidden) common.reason = course.decision->body.get("made.reason").string();
    for (const Rehearsal::Write& write : course.writes) add_write(common, write);
    common.later = true;
    for (const Rehearsal::Write& write : course.rehearsal.later) add_write(common, write);
  }

 private:
  // What one actor would do.
  struct Course {
    Fact decision;  // Null unless one still stands.
    bool is_counted = false;
    std::vector<Rehearsal::Write> writes;  // Those that the decision withheld.
    Rehearsal rehearsal;
  };

  Course course_of(const ActorKind& kind, const Key& actor) {
    Fact decision;
    Fact newer;  // The latest version of the object, if the decision came before it.
    bool has_retired = false;
    history_.reader().scan_object_back(actor, [&](const Fact& record) {
      if (record->type == RecordType::decision) decision = record;
      if (!newer && is_version(*record) && kind.subject != nullptr && record->topic == kind.subject->id) newer = record;
      has_retired = has_retired || (kind.on_demand && is_retirement(*record));
      return !decision;
    });
    const bool is_current = decision && decision->seq > start_ && !has_retired;
    const bool exists = newer ? newer->type == RecordType::observation : decision && decision->body.get("saw.subject");
    Course course{.decision = is_current ? decision : nullptr, .is_counted = is_current && (exists || kind.on_demand)};
    if (is_current) follow(kind, course);
    if (!kind.on_demand && exists && (newer || !is_current))
      course.rehearsal.outlook.open = "reckon has yet to decide on it as it now is";
    return course;
  }

  // Only an actor that retires withdraws a message with no decision as the cause.
  bool is_retirement(const Record& record) const {
    if (record.type != RecordType::message || record.body || is_censored(record) || record.causes.empty()) return false;
    const Fact cause = history_.reader().get(record.causes.back());
    return cause && cause->type == RecordType::message;
  }

  void follow(const ActorKind& kind, Course& course) {
    const Record& decision = *course.decision;
    const bool is_provisional = decision.note["provisional"].boolean();
    const bool was_withheld = is_withheld(decision);
    std::string& open = course.rehearsal.outlook.open;
    bool is_whole = !is_censored(decision) && !is_abridged(decision);
    std::optional<View> view;
    Decision made;
    if (is_whole) {
      view = restore_view(decision, [&](Seq seq) {
        Fact fact = history_.reader().get(seq);
        is_whole = is_whole && fact && !is_censored(*fact);
        return fact;
      });
      std::erase(view->facts, nullptr);
      std::erase(view->outcomes, nullptr);
      made = decode_made(decision.body["made"]);
      if (!was_withheld) made.effects.clear();
      for (const Effect& effect : made.effects) {
        if (is_write(effect.verb)) course.writes.push_back({effect, impact_of(*view, effect)});
      }
    }
    if (is_whole) {
      course.rehearsal = rehearse_among_others(kind, std::move(*view), made);
    } else if (was_withheld || (plan_.role == Takeover::Role::shadow && !is_abridged(decision))) {
      open = "the capture has left out some of its decision";
    }
    if (is_provisional) open = "it is reading live, and will decide again";
  }

  Rehearsal rehearse_among_others(const ActorKind& kind, View view, const Decision& made) {
    const Wants wants = kind.wants(view);
    bool has_news = false;
    std::string waits;
    for (const Key& supplier : suppliers_of(view, wants)) {
      const Outlook& outlook = outlook_of(supplier);
      has_news = suppose(view, wants, supplier, outlook) || has_news;
      if (outlook.open.empty() || !waits.empty()) continue;
      waits = outlook.open == awaits_download ? outlook.open
                                              : fmt::format("it depends on an unfinished {}", supplier.kind());
    }
    Rehearsal rehearsal = rehearse(kind, std::move(view), made, has_news);
    rehearsal.outlook.leave_open(std::move(waits));
    return rehearsal;
  }

  // The entry is made first, so that actors which depend on each other end the recursion.
  const Outlook& outlook_of(const Key& actor) {
    const auto [entry, is_new] = outlooks_.try_emplace(actor);
    const ActorKind* kind = is_new ? find_actor_kind(actor.kind()) : nullptr;
    if (kind != nullptr) entry->second = course_of(*kind, actor).rehearsal.outlook;
    return entry->second;
  }

  void add_write(PlannedWrite planned, const Rehearsal::Write& write) {
    const Effect& effect = write.effect;
    if (effect.verb == Verb::patch_status) {
      const std::string kind(effect.target.kind());
      ++plan_.statuses[kind];
      for (const auto& [field, value] : effect.body["status"].members())
        ++plan_.status_fields[kind + ".status." + std::string(field)];
      return;
    }
    planned.target = effect.target;
    planned.impact = write.impact;
    planned.impact.creates = effect.verb == Verb::create;
    planned.impact.deletes = effect.verb == Verb::remove;
    if (planned.hidden) planned.impact.changes.clear();
    if (planned.impact.creates && !planned.hidden) planned.object = effect.body;
    (is_workload(effect.target) ? plan_.workloads : plan_.others).push_back(std::move(planned));
  }

  const History& history_;
  Takeover& plan_;
  Seq start_;
  std::map<Key, Outlook> outlooks_;  // Of those that others depend on.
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
  for (const auto& [object, why] : takeover.unfinished) {
    unfinished.push_back(
        Json::object({{"object", object.text()}, {"why", why}, {"onlyActivity", why == awaits_activity_probe}}));
  }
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
