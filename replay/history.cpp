#include "replay/history.hpp"

#include <utility>

#include "events/object.hpp"
#include "events/sensitivity.hpp"

namespace reckon {
namespace {

constexpr std::size_t most_recent = 8192;
constexpr std::size_t most_followers = 8;
// How far an outcome is looked for among its actor's records. Only a slow probe is more than a few away.
constexpr int furthest_outcome = 200;

}  // namespace

Fact History::shown(const Fact& record) const { return include_sensitive_ ? record : censored(record); }

Fact History::get(Seq seq) const {
  if (seq == Seq::none) return nullptr;
  if (const auto found = recent_.find(seq); found != recent_.end()) return found->second;
  Fact record = shown(reader_.get(seq));
  if (record) remember(record);
  return record;
}

void History::remember(const Fact& record) const {
  if (recent_.size() == most_recent) recent_.clear();
  recent_.emplace(record->seq, record);
}

void History::scan(const Key& object, const Visit& visit, Seq from) const {
  reader_.scan_object(
      object, [&](const Fact& record) { return visit(shown(record)); }, from);
}

void History::scan_back(const Key& object, const Visit& visit, Seq from) const {
  if (from == Seq::none) return;
  reader_.scan_object_back(
      object, [&](const Fact& record) { return visit(shown(record)); }, from);
}

std::vector<Fact> History::get_all(const Json& seqs) const {
  std::vector<Fact> records;
  for (const Json& seq : seqs.items()) {
    if (Fact record = get(seq_in(seq))) records.push_back(std::move(record));
  }
  return records;
}

// An object that rarely changes may have any number of decisions, and each names the version that it saw. That is the
// latest once the decision before has been passed, since a newer one can only have come between the two.
Fact History::version_at(const Key& object, Seq at, std::string_view source) const {
  Fact version;
  Fact seen;
  const auto visit = [&](const Fact& record) {
    if (is_version(*record) && (source.empty() || record->topic == source)) version = record;
    if (version || record->type != RecordType::decision) return !version;
    if (seen) return false;
    seen = get(seq_in(record->body.get("saw.subject")));
    if (seen && !source.empty() && seen->topic != source) seen = nullptr;
    return true;
  };
  scan_back(object, visit, at);
  return version ? version : seen;
}

Fact History::version_before(const Record& version) const {
  Fact before = version_at(version.object, previous(version.seq), version.topic);
  // An object that loses its label leaves the watch for a while.
  if (before && before->type == RecordType::deletion && version.body) {
    Fact last_seen = version_at(version.object, previous(before->seq), version.topic);
    if (last_seen && object_uid(last_seen->body) == object_uid(version.body)) return last_seen;
  }
  // Retention may have dropped it from the timeline, and kept a copy for a decision that saw it.
  if (!before && number(reader_.first()) > 1) {
    for (const Fact& woken : decisions_after(version)) {
      const Fact earlier = decision_at(woken->object, previous(version.seq));
      if (earlier && !before) before = seen_by(*earlier, version.object);
    }
  }
  return before && before->type == RecordType::observation ? before : nullptr;
}

Fact History::start_of_generation(const Fact& version) const {
  Fact start = version;
  // Positions up to `low` show another generation, or nothing.
  for (std::uint64_t low = number(previous(reader_.first())); low + 1 < number(start->seq);) {
    const std::uint64_t middle = low + (number(start->seq) - low) / 2;
    const Fact there = version_at(version->object, Seq{middle}, version->topic);
    const bool is_same = there && object_uid(there->body) == object_uid(version->body) &&
                         object_generation(there->body) == object_generation(version->body);
    if (is_same) {
      start = there;
    } else {
      low = middle;
    }
  }
  return start;
}

Fact History::decision_at(const Key& actor, Seq at) const {
  Fact decision;
  const auto visit = [&](const Fact& record) {
    if (record->type == RecordType::decision) decision = record;
    return !decision;
  };
  if (!actor.empty()) scan_back(actor, visit, at);
  return decision;
}

std::vector<Fact> History::decisions_after(const Record& cause) const {
  std::vector<Fact> decisions;
  for (const Seq seq : reader_.effects_of(cause.seq)) {
    if (Fact record = get(seq); record && record->type == RecordType::decision) decisions.push_back(std::move(record));
    if (decisions.size() == most_followers) break;
  }
  return decisions;
}

Fact History::outcome_of(const Record& decision, const Json& effect) const {
  if (decision.note["withheld"]) return nullptr;
  Fact outcome;
  int passed = 0;
  // A slot has one request at a time, so the next outcome in it is this one's, also after a restart.
  const auto visit = [&](const Fact& record) {
    if (record->type == RecordType::outcome && record->topic == effect["slot"].str()) outcome = record;
    return !outcome && ++passed < furthest_outcome;
  };
  scan(decision.object, visit, next(decision.seq));
  return outcome;
}

Fact History::seen_by(const Record& decision, const Key& object) const {
  const Json saw = decision.body["saw"];
  for (const Json& seqs : {Json::array({saw["subject"]}), saw["facts"], saw["outcomes"]}) {
    for (const Fact& fact : get_all(seqs)) {
      const bool is_object = fact->type == RecordType::observation || fact->type == RecordType::answer;
      if (is_object && fact->object == object) return fact;
    }
  }
  return nullptr;
}

}  // namespace reckon
