#include "replay/statistics.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "events/effect.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "replay/summary.hpp"
#include "replay/transition.hpp"

namespace reckon {
namespace {

constexpr int rounds_searched_for_rivals = 20;

template <class Element, class Measure>
void keep_worst(std::vector<Element>& elements, std::size_t top, Measure measure) {
  std::sort(elements.begin(), elements.end(),
            [&](const Element& a, const Element& b) { return measure(a) > measure(b); });
  elements.resize(std::min(elements.size(), top));
}

std::vector<std::string> fields_of(const History& history, const Record& decision, const Json& effect) {
  const std::string_view verb = effect["verb"].str();
  if (verb == name_of(Verb::create) || verb == name_of(Verb::remove)) return {};
  const Fact seen = history.seen_by(decision, Key(effect["target"].str()));
  const Json before = seen ? seen->body : Json();
  std::vector<std::string> fields;
  for (FieldChange& change : object_changes(before, apply_merge_patch(before, effect["body"])))
    fields.push_back(std::move(change.path));
  return fields;
}

// Those who changed what the loop writes, in its last few rounds.
std::vector<std::string> rivals_in(const History& history, const WriteLoop& loop) {
  std::set<std::string> rivals;
  int rounds = 0;
  const auto visit = [&](const Fact& record) {
    if (!is_version(*record)) return record->seq > loop.first;
    const Transition change = transition_of(history, record);
    const bool interferes = std::any_of(change.changes.begin(), change.changes.end(), [&](const FieldChange& one) {
      return std::find(loop.fields.begin(), loop.fields.end(), one.path) != loop.fields.end();
    });
    if ((interferes || change.type == Transition::Type::made) && !write_behind(history, change))
      rivals.insert(author_of(change).manager);
    return record->seq > loop.first && ++rounds < rounds_searched_for_rivals;
  };
  history.scan_back(loop.target, visit, loop.last);
  rivals.erase("");
  return {rivals.begin(), rivals.end()};
}

Json strings(const std::vector<std::string>& texts) { return Items(texts.begin(), texts.end()); }

}  // namespace

void Census::add(const Record& record) {
  if (totals_.records++ == 0) totals_.began = record.time;
  totals_.ended = record.time;
  ++totals_.types[std::string(name_of(record.type))];
  if (record.object.empty()) return;
  Noise& noise = noise_[record.object];
  ++noise.records;
  noise.bytes += record.body.bytes().size();
  if (record.type == RecordType::decision) add_decision(record);
  if (record.type == RecordType::outcome && is_write(record.body)) add_outcome(record);
}

void Census::add_decision(const Record& decision) {
  Noise& noise = noise_[decision.object];
  ++noise.decisions;
  for (const Json& effect : decision.body.get("made.effects").items()) {
    if (is_write(effect)) ++(is_withheld(decision) ? totals_.withheld : noise.writes);
  }
  const auto open = open_.find(decision.object);
  if (open == open_.end() || !has_new_grounds(decision, open->second)) return;
  for (auto& [what, loop] : open->second) end(std::move(loop));
  open_.erase(open);
}

// Whether a user's edit, or news of anything but what is being written, gives cause to write again.
bool Census::has_new_grounds(const Record& decision, const Loops& loops) const {
  return std::any_of(decision.causes.begin(), decision.causes.end(), [&](Seq seq) {
    const Fact cause = history_.get(seq);
    if (!cause || cause->type == RecordType::message || cause->type == RecordType::tally) return true;
    if (cause->type == RecordType::outcome) return cause->body["result"] && !is_write(cause->body);
    if (!is_version(*cause)) return false;
    if (cause->object == decision.object) {
      const Transition change = transition_of(history_, cause);
      const bool has_new_spec =
          !change.before || object_generation(change.before->body) != object_generation(cause->body);
      return has_new_spec && !write_behind(history_, change);
    }
    // Pods come and go with each round of a fight over their workload.
    const bool writes_workload =
        std::any_of(loops.begin(), loops.end(), [](const auto& entry) { return is_workload(entry.first.first); });
    if (is_pod(cause->object) || cause->object.kind() == "Event") return !writes_workload;
    return cause->body && !controller_of(cause->body) &&
           std::none_of(loops.begin(), loops.end(),
                        [&](const auto& entry) { return entry.first.first == cause->object; });
  });
}

void Census::add_outcome(const Record& outcome) {
  const std::int64_t code = outcome.body["code"].integer();
  const std::string verb = outcome.body["verb"].string();
  if (code == 409 || code == Outcome::stale) {
    ++totals_.conflicts;
  } else if (code == Outcome::unknown) {
    ++totals_.unanswered;
  } else if (is_failure(outcome)) {
    ++totals_.refused;
    const Key target(outcome.body["target"].str());
    Refusals& refusals = refusals_[{target, verb, code}];
    refusals = {target, verb, describe_result(outcome.body), refusals.count + 1, outcome.seq};
  } else {
    ++totals_.writes[verb];
    add_write(outcome);
  }
}

void Census::add_write(const Record& outcome) {
  const Fact decision = outcome.causes.empty() ? nullptr : history_.get(outcome.causes.back());
  const Json effect = decision ? decision->body.get("made.effects").find("slot", outcome.topic) : Json();
  if (!effect) return;
  const Key target(effect["target"].str());
  const std::vector<std::string> fields = fields_of(history_, *decision, effect);
  WriteLoop& loop = open_[outcome.object][{target, fields}];
  if (loop.writes == 0 || outcome.time - loop.ended > longest_pause_in_a_loop) {
    end(std::move(loop));
    loop = {.target = target, .owner = outcome.object, .fields = fields, .first = outcome.seq, .began = outcome.time};
  }
  ++loop.writes;
  loop.last = outcome.seq;
  loop.ended = outcome.time;
}

void Census::end(WriteLoop loop) {
  if (loop.writes >= writes_in_a_loop) totals_.loops.push_back(std::move(loop));
}

Statistics Census::finish(std::size_t top) && {
  for (auto& [owner, loops] : open_) {
    for (auto& [what, loop] : loops) end(std::move(loop));
  }
  totals_.loops_in_all = totals_.loops.size();
  keep_worst(totals_.loops, top, [](const WriteLoop& loop) { return std::pair(loop.writes, loop.last); });
  for (WriteLoop& loop : totals_.loops) loop.rivals = rivals_in(history_, loop);

  for (auto& [object, noise] : noise_) totals_.noisiest.emplace_back(std::move(noise)).object = object;
  keep_worst(totals_.noisiest, top, [](const Noise& noise) { return std::tie(noise.records, noise.object); });
  for (auto& [what, refusals] : refusals_) totals_.refusals.push_back(std::move(refusals));
  keep_worst(totals_.refusals, top, [](const Refusals& refusals) { return std::pair(refusals.count, refusals.last); });
  return std::move(totals_);
}

Json to_json(const Statistics& statistics) {
  Items noisiest;
  Items refusals;
  Items loops;
  for (const Noise& noise : statistics.noisiest) {
    noisiest.push_back(Json::object({{"object", noise.object.text()},
                                     {"records", noise.records},
                                     {"decisions", noise.decisions},
                                     {"writes", noise.writes},
                                     {"bytes", noise.bytes}}));
  }
  for (const Refusals& some : statistics.refusals) {
    refusals.push_back(Json::object({{"target", some.target.text()},
                                     {"verb", some.verb},
                                     {"latest", some.latest},
                                     {"count", some.count},
                                     {"last", number(some.last)}}));
  }
  for (const WriteLoop& loop : statistics.loops) {
    loops.push_back(Json::object({{"target", loop.target.text()},
                                  {"owner", loop.owner.text()},
                                  {"fields", strings(loop.fields)},
                                  {"rivals", strings(loop.rivals)},
                                  {"writes", loop.writes},
                                  {"first", number(loop.first)},
                                  {"last", number(loop.last)},
                                  {"began", format_time(loop.began, 6)},
                                  {"ended", format_time(loop.ended, 6)}}));
  }
  const auto time = [&](Instant when) { return statistics.records != 0 ? Json(format_time(when, 6)) : Json(); };
  return Json::object({{"records", statistics.records},
                       {"began", time(statistics.began)},
                       {"ended", time(statistics.ended)},
                       {"types", Members(statistics.types.begin(), statistics.types.end())},
                       {"writes", Members(statistics.writes.begin(), statistics.writes.end())},
                       {"conflicts", statistics.conflicts},
                       {"refused", statistics.refused},
                       {"unanswered", statistics.unanswered},
                       {"withheld", statistics.withheld},
                       {"noisiest", noisiest},
                       {"refusals", refusals},
                       {"loops", loops},
                       {"loopsInAll", statistics.loops_in_all}});
}

}  // namespace reckon
