#include "replay/snapshot.hpp"

#include <map>

#include "events/object.hpp"
#include "replay/naming.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

Json body_of(const Fact& record) { return record ? record->body : Json(); }

void add_knowledge(const History& history, Snapshot& snapshot) {
  const Json saw = snapshot.decision->body["saw"];
  std::vector<Fact> facts = history.get_all(saw["facts"]);
  if (Fact subject = history.get(seq_in(saw["subject"]))) facts.insert(facts.begin(), std::move(subject));
  for (const Fact& fact : facts) {
    if (fact->type == RecordType::observation && fact->object != snapshot.object) snapshot.objects.push_back(fact);
    if (fact->type == RecordType::message) snapshot.messages.push_back(fact);
    if (fact->type == RecordType::tally) snapshot.users = fact->body;
  }
  snapshot.outcomes = history.get_all(saw["outcomes"]);
  std::erase_if(snapshot.outcomes, [](const Fact& fact) { return fact->type != RecordType::outcome; });
  snapshot.settings = body_of(history.get(seq_in(saw["start"])))["settings"];
  snapshot.notes = saw["memo"];
}

void compare_objects(const Key& object, const Json& before, const Json& after, std::vector<Delta>& deltas) {
  const bool is_same_object = object_uid(before) == object_uid(after);
  const Changes changes = before && after ? object_changes(before, after) : Changes();
  if (is_same_object && changes.empty()) return;
  const char* what = !before ? "created" : !after ? "deleted" : is_same_object ? "changed" : "replaced";
  deltas.push_back({describe(object), object, what, changes});
}

void compare_values(std::string subject, const Json& before, const Json& after, std::vector<Delta>& deltas) {
  if (Changes changes = changes_between(before, after); !changes.empty())
    deltas.push_back({std::move(subject), {}, "changed", std::move(changes)});
}

using Pairs = std::map<std::pair<Key, std::string>, std::pair<Json, Json>>;

Pairs paired(const std::vector<Fact>& before, const std::vector<Fact>& after) {
  Pairs pairs;
  for (const Fact& fact : before) pairs[{fact->object, fact->topic}].first = fact->body;
  for (const Fact& fact : after) pairs[{fact->object, fact->topic}].second = fact->body;
  return pairs;
}

Json placed(const Record& record) {
  return Json::object({{"seq", number(record.seq)}, {"time", format_time(record.time, 6)}});
}

Json decision_json(const Record& decision) {
  const Json made = decision.body["made"];
  Items effects;
  for (const Json& effect : made["effects"].items())
    effects.push_back(Json::object({{"verb", effect["verb"]}, {"target", effect["target"]}, {"body", effect["body"]}}));
  return placed(decision)
      .with("reason", made["reason"])
      .with("withheld", decision.note["withheld"])
      .with("censored", decision.note["censored"])
      .with("effects", Json(effects).unless_empty())
      .with("wake", made["wake"] ? Json(format_time(from_unix_micros(made["wake"].integer()), 6)) : Json());
}

Json knowledge_json(const Snapshot& snapshot) {
  Items objects;
  Items messages;
  Items outcomes;
  for (const Fact& fact : snapshot.objects)
    objects.push_back(placed(*fact).with("object", fact->object.text()).with("manifest", manifest_of(*fact)));
  for (const Fact& fact : snapshot.messages)
    messages.push_back(
        placed(*fact).with("from", fact->object.text()).with("about", fact->topic).with("value", fact->body));
  for (const Fact& fact : snapshot.outcomes) outcomes.push_back(placed(*fact).with("outcome", fact->body));
  return Json::object({{"objects", objects},
                       {"messages", messages},
                       {"users", snapshot.users},
                       {"outcomes", outcomes},
                       {"settings", snapshot.settings},
                       {"notes", snapshot.notes}});
}

}  // namespace

Snapshot snapshot_at(const History& history, const Key& object, Seq at) {
  Snapshot snapshot{
      .object = object, .owner = owner_of(history, object, at), .version = history.version_at(object, at)};
  const auto place = [&](const Fact& record) {
    snapshot.at = record->seq;
    snapshot.time = record->time;
    return false;
  };
  history.scan_back({}, place, at);
  snapshot.decision = history.decision_at(snapshot.owner, at);
  if (!snapshot.decision) return snapshot;
  add_knowledge(history, snapshot);
  // One that has not changed within retention is kept only for the decisions that saw it.
  if (!snapshot.version) snapshot.version = history.seen_by(*snapshot.decision, object);
  return snapshot;
}

std::vector<Delta> deltas_between(const Snapshot& from, const Snapshot& to) {
  std::vector<Delta> deltas;
  const auto is_hidden = [](const Fact& record) { return record && record->note["censored"].boolean(); };
  if (is_hidden(from.version) || is_hidden(to.version)) {
    if (!from.version || !to.version || from.version->seq != to.version->seq)
      deltas.push_back({describe(to.object), to.object, "hidden", {}});
  } else {
    compare_objects(to.object, body_of(from.version), body_of(to.version), deltas);
  }
  if (is_hidden(from.decision) || is_hidden(to.decision)) return deltas;
  for (const auto& [key, pair] : paired(from.objects, to.objects))
    compare_objects(key.first, pair.first, pair.second, deltas);
  if (!from.decision || !to.decision) return deltas;
  for (const auto& [key, pair] : paired(from.messages, to.messages))
    compare_values("What reckon knew of " + describe(key.first), pair.first, pair.second, deltas);
  compare_values("Its users", from.users, to.users, deltas);
  compare_values("The settings", from.settings, to.settings, deltas);
  const auto reason = [](const Fact& decision) {
    return Json::object({{"reason", decision->body.get("made.reason")}});
  };
  compare_values("The decision", reason(from.decision), reason(to.decision), deltas);
  return deltas;
}

Json manifest_of(const Record& observation) {
  if (!observation.body) return {};
  return observation.body.with("kind", observation.object.kind())
      .with_path("metadata.managedFields", {})
      .with_path("metadata.resourceVersion", observation.note["version"]);
}

Json to_json(const Snapshot& snapshot) {
  const Fact& version = snapshot.version;
  return Json::object({{"object", snapshot.object.text()},
                       {"owner", Json(snapshot.owner.text()).unless_empty()},
                       {"at", number(snapshot.at)},
                       {"time", format_time(snapshot.time, 6)},
                       {"exists", version && version->type != RecordType::deletion},
                       {"censored", version ? version->note["censored"] : Json()},
                       {"seq", version ? Json(number(version->seq)) : Json()},
                       {"manifest", version ? manifest_of(*version) : Json()},
                       {"decision", snapshot.decision ? decision_json(*snapshot.decision) : Json()},
                       {"knew", snapshot.decision ? knowledge_json(snapshot) : Json()}});
}

Json to_json(const std::vector<Delta>& deltas) {
  Items items;
  items.reserve(deltas.size());
  for (const Delta& delta : deltas) {
    items.push_back(Json::object({{"subject", delta.subject},
                                  {"object", Json(delta.object.text()).unless_empty()},
                                  {"what", delta.what},
                                  {"changes", to_json(delta.changes)}}));
  }
  return items;
}

}  // namespace reckon
