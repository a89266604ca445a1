#include "replay/excerpt.hpp"

#include <algorithm>

#include "actors/engine/step.hpp"
#include "actors/systems.hpp"
#include "events/object.hpp"
#include "replay/history.hpp"
#include "replay/naming.hpp"
#include "replay/rerun.hpp"
#include "replay/summary.hpp"

namespace reckon {
namespace {

bool is_object(const Record& record) { return is_version(record) || record.type == RecordType::answer; }

// A count of a source's objects is the only record with no object that says anything about tenants.
bool is_about_the_process(const Record& record) { return record.object.empty() && record.type != RecordType::listed; }

bool has_actor_among(const System& system, const std::set<Key>& objects) {
  return std::any_of(system.kinds.begin(), system.kinds.end(), [&](const ActorKind* kind) {
    const auto found = objects.lower_bound(Key(kind->name, "", ""));
    return found != objects.end() && found->kind() == kind->name;
  });
}

}  // namespace

std::vector<Seq> positions_seen(const Record& record) {
  std::vector<Seq> seen = record.type == RecordType::decision ? references_of(record) : std::vector<Seq>();
  std::erase(seen, Seq::none);
  return seen;
}

Excerpt::Excerpt(const JournalReader& source, const std::vector<Key>& objects, Seq since, Seq until,
                 const JournalReader::OnProgress& progress)
    : source_(source), since_(since), until_(until) {
  for (std::vector<Key> waiting = objects; !waiting.empty();) {
    const Key member = std::move(waiting.back());
    waiting.pop_back();
    for (const Key& actor : actors_with_subject_of(member)) {
      if (members_.insert(actor).second) add_member(actor, waiting);
    }
    if (progress) progress(members_.size(), members_.size() + waiting.size());
  }
  for (const Key& child : children_) add_versions(child, false);
  add_causes();
  for (const Seq seq : std::set(whole_)) {
    const Fact record = source_.get(seq);
    if (record && record->type == RecordType::message && !members_.contains(record->object)) add_backstory(seq);
  }
  for (const Key& sender : senders_) {
    if (!members_.contains(sender)) add_versions(sender, true);
  }
  positions_.insert(whole_.begin(), whole_.end());
}

void Excerpt::scan(const Key& object, const JournalReader::Visit& visit) const {
  const auto in_range = [&](const Fact& record) { return record->seq <= until_ && visit(record); };
  source_.scan_object(object, in_range, since_);
}

void Excerpt::add_member(const Key& member, std::vector<Key>& waiting) {
  scan(member, [&](const Fact& record) {
    whole_.insert(record->seq);
    causes_.insert(record->causes.begin(), record->causes.end());
    if (record->type == RecordType::decision) read_decision(*record, waiting);
    if (record->type == RecordType::message && record->topic.starts_with(use_prefix)) {
      for (const Member& counter : record->body.members()) counters_.emplace(counter.first);
    }
    return true;
  });
}

void Excerpt::read_decision(const Record& decision, std::vector<Key>& waiting) {
  for (const Json& effect : decision.body.get("made.effects").items()) {
    if (is_write(effect)) children_.emplace(effect["target"].str());
  }
  const Fact subject = source_.get(seq_in(decision.body.get("saw.subject")));
  for (const Seq seq : positions_seen(decision)) {
    const Fact fact = whole_.insert(seq).second ? source_.get(seq) : nullptr;
    if (fact && fact->type == RecordType::message) {
      heard_topics_.insert(fact->topic);
      senders_.insert(fact->object);
    }
    if (!fact || !is_object(*fact)) continue;
    seen_objects_.insert(fact->object);
    if (subject && is_controlled_by(fact->body, subject->body)) waiting.push_back(fact->object);
  }
}

// A cause that no decision saw was overtaken, or is a withdrawal. But it may also be whoever summoned a shared actor.
void Excerpt::add_causes() {
  for (const Seq seq : causes_) {
    const Fact cause = whole_.contains(seq) ? nullptr : source_.get(seq);
    if (!cause) continue;
    const bool was_heard = cause->type == RecordType::message && heard_topics_.contains(cause->topic);
    if (was_heard || is_about_the_process(*cause) || (is_object(*cause) && seen_objects_.contains(cause->object)))
      whole_.insert(seq);
  }
}

void Excerpt::add_versions(const Key& object, bool with_writers) {
  if (members_.contains(object)) return;
  scan(object, [&](const Fact& record) {
    if (!is_version(*record)) return true;
    whole_.insert(record->seq);
    if (with_writers) add_backstory(record->seq);
    return true;
  });
}

// Follows causes for as long as they stay with one shared actor.
void Excerpt::add_backstory(Seq start) {
  const Fact origin = source_.get(start);
  for (std::vector<Seq> waiting = origin->causes; !waiting.empty();) {
    const Seq seq = waiting.back();
    waiting.pop_back();
    const Fact record = positions_.contains(seq) || whole_.contains(seq) ? nullptr : source_.get(seq);
    if (!record) continue;
    if (is_about_the_process(*record) || (record->object == origin->object && is_version(*record))) {
      whole_.insert(seq);
    } else if (record->object == origin->object && record->type != RecordType::message && !is_object(*record)) {
      positions_.insert(seq);
      if (seq >= since_) waiting.insert(waiting.end(), record->causes.begin(), record->causes.end());
      if (record->type != RecordType::decision) continue;
      for (const char* part : {"saw.start", "saw.subject"}) {
        if (const Json seen = record->body.get(part)) whole_.insert(seq_in(seen));
      }
      if (is_private(*record)) whole_.insert(seq);
    }
  }
}

// It saw only its own object and the settings, and said only what was heard, as a config's actor does.
bool Excerpt::is_private(const Record& decision) const {
  for (const Member& message : decision.body.get("made.messages").members()) {
    if (!heard_topics_.contains(std::string(message.first))) return false;
  }
  return !decision.body.get("saw.facts") && !decision.body.get("saw.outcomes") && !decision.body.get("saw.memo");
}

Fact Excerpt::cut(const Fact& record) const {
  auto shown = std::make_shared<Record>(*record);
  if (!members_.contains(record->object))
    std::erase_if(shown->causes, [&](Seq cause) { return !positions_.contains(cause); });
  if (record->type == RecordType::start) {
    shown->body =
        Json::object({{"build", record->body["build"]}, {"settings", own_settings(record->body["settings"])}});
  }
  if (whole_.contains(record->seq) || is_censored(*record)) return shown;

  shown->note = record->note.with("answer", {}).with("abridged", true);
  if (record->type == RecordType::decision) shown->body = abridged_decision(*record);
  if (record->type == RecordType::tally) shown->body = own_counters(*record);
  if (record->type == RecordType::outcome) {
    const bool is_own = record->body["target"].str() == record->object.text();
    if (!is_own) shown->topic.clear();
    shown->body = Json::object({{"verb", record->body["verb"]},
                                {"target", is_own ? record->body["target"] : Json()},
                                {"code", record->body["code"]},
                                {"reason", record->body["reason"]}});
  }
  return shown;
}

Json Excerpt::abridged_decision(const Record& decision) const {
  const Json saw = decision.body["saw"];
  const Json made = decision.body["made"];
  Items effects;
  for (const Json& effect : made["effects"].items()) {
    if (effect["target"].str() == decision.object.text()) effects.push_back(effect.with("body", {}));
  }
  Members messages = made["messages"].to_members();
  // An answer that no member heard may have been about somebody else.
  std::erase_if(messages, [&](const auto& message) {
    const std::vector<Seq> sent = source_.effects_of(decision.seq);
    return std::none_of(sent.begin(), sent.end(),
                        [&](Seq seq) { return whole_.contains(seq) && source_.get(seq)->topic == message.first; });
  });

  // The reason is the sender's own sentence, in which it may name any user that its tally does.
  std::string reason = made["reason"].string();
  for (const Json& seq : saw["facts"].items()) {
    const Fact fact = source_.get(seq_in(seq));
    if (!fact || fact->type != RecordType::tally) continue;
    for (const Member& counter : fact->body.members()) {
      const std::size_t start = counter.first.find_last_of("/ ");
      if (start == std::string_view::npos || counters_.contains(counter.first)) continue;
      if (reason.find(counter.first.substr(start + 1)) != std::string::npos) reason = "(it concerns another user)";
    }
  }
  return Json::object(
      {{"saw", Json::object({{"now", saw["now"]}, {"start", saw["start"]}, {"subject", saw["subject"]}})},
       {"made", Json::object({{"reason", reason},
                              {"effects", Json(effects).unless_empty()},
                              {"messages", Json(messages).unless_empty()}})}});
}

Json Excerpt::own_counters(const Record& tally) const {
  Members counters = tally.body.to_members();
  std::erase_if(counters, [&](const auto& counter) { return !counters_.contains(counter.first); });
  return counters;
}

// Another system's settings, such as its rules about references, may name its tenants.
Json Excerpt::own_settings(const Json& settings) const {
  Members own = settings.to_members();
  for (const bool is_ours : {false, true}) {
    for (const System* system : all_systems()) {
      if (has_actor_among(*system, members_) != is_ours) continue;
      for (const Setting& setting : system->settings)
        own[std::string(setting.name)] = is_ours ? settings[setting.name] : Json();
    }
  }
  std::erase_if(own, [](const auto& setting) { return setting.second.is_null(); });
  return own;
}

}  // namespace reckon
