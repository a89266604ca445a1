#include "adapters/http/viewer/rows.hpp"

#include <map>

#include "adapters/http/viewer/marks.hpp"
#include "replay/narration.hpp"
#include "replay/summary.hpp"

namespace reckon::viewer {
namespace {

constexpr std::size_t most_followers = 20;
constexpr std::size_t most_fields_named = 3;

std::string text_of(const History& history, const Fact& record, Mark mark) {
  if (!is_version(*record)) return summarize(*record);
  const Transition change = transition_of(history, record);
  if (change.type == Transition::Type::hidden) return summarize(*record);
  const Step step = Narrator(history, record->object.ns()).of_change(change);
  const std::string own = change.before ? "updated by reckon" : "created by reckon";
  const std::string& text = mark == Mark::write ? own : step.text;
  std::vector<std::string> fields;
  fields.reserve(step.changes.size());
  for (const FieldChange& field : step.changes) fields.push_back(field.path);
  return fields.empty() ? text : text + ": " + listed(fields, most_fields_named);
}

// The records nearest to `at` on one side, by their distance. One more than `reach` shows that there are more.
std::map<std::uint64_t, Fact> nearest(const History& history, const std::vector<Key>& objects, Seq at, bool after,
                                      std::size_t reach) {
  std::map<std::uint64_t, Fact> found;
  const auto keep = [&](const Fact& record) {
    const std::uint64_t distance = after ? number(record->seq) - number(at) : number(at) - number(record->seq);
    found.emplace(distance, record);
    if (found.size() > reach + 1) found.erase(std::prev(found.end()));
    return found.contains(distance);
  };
  for (const Key& object : objects) after ? history.scan(object, keep, next(at)) : history.scan_back(object, keep, at);
  return found;
}

}  // namespace

Json row_of(const History& history, const Fact& record) {
  const Mark mark = mark_of(history, record);
  return Json::object({{"seq", number(record->seq)},
                       {"time", unix_micros(record->time)},
                       {"type", name_of(record->type)},
                       {"object", record->object.text()},
                       {"mark", name_of(mark)},
                       {"text", text_of(history, record, mark)}});
}

Json rows_around(const History& history, const std::vector<Key>& objects, Seq at, std::size_t reach) {
  std::map<Seq, Fact> records;
  const auto take = [&](bool after) {
    auto found = nearest(history, objects, at, after, reach);
    const bool more = found.size() > reach;
    if (more) found.erase(std::prev(found.end()));
    for (const auto& [distance, record] : found) records.emplace(record->seq, record);
    return more;
  };
  const bool older = take(false);
  const bool newer = take(true);
  Items rows;
  rows.reserve(records.size());
  for (const auto& [seq, record] : records) rows.push_back(row_of(history, record));
  return Json::object({{"rows", rows}, {"older", older}, {"newer", newer}});
}

Json marked(const History& history, const Explanation& explanation) {
  const auto with_marks = [&](const std::vector<Step>& steps) {
    Items items;
    items.reserve(steps.size());
    for (const Step& step : steps) {
      const Fact change = step.kind == Step::Kind::change ? history.get(step.seq) : nullptr;
      items.push_back(to_json(step).with("mark", change ? Json(name_of(mark_of(history, change))) : Json()));
    }
    return items;
  };
  return to_json(explanation)
      .with("chain", with_marks(explanation.chain))
      .with("afterwards", with_marks(explanation.afterwards));
}

Json detail_of(const History& history, const Fact& record) {
  Items effects;
  if (record->type == RecordType::decision) {
    for (const Step& step : steps_of_effects(history, *record)) effects.push_back(to_json(step));
  }
  const std::vector<Seq> following = history.reader().effects_of(record->seq);
  Items followers;
  for (std::size_t index = 0; index < std::min(following.size(), most_followers); ++index) {
    if (const Fact follower = history.get(following[index])) followers.push_back(row_of(history, follower));
  }
  return Json::object(
      {{"row", row_of(history, record)},
       {"record",
        Json::object({{"topic", Json(record->topic).unless_empty()}, {"body", record->body}, {"note", record->note}})},
       {"explanation", marked(history, explain_record(history, record))},
       {"changes", to_json(is_version(*record) ? transition_of(history, record).changes : Changes())},
       {"effects", effects},
       {"followers", followers},
       {"moreFollowers", following.size() - followers.size()}});
}

}  // namespace reckon::viewer
