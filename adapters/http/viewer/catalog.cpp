#include "adapters/http/viewer/catalog.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <tuple>

#include "actors/systems.hpp"
#include "adapters/http/viewer/marks.hpp"
#include "adapters/http/viewer/rows.hpp"
#include "events/text.hpp"
#include "replay/moment.hpp"
#include "replay/naming.hpp"
#include "replay/summary.hpp"

namespace reckon::viewer {
namespace {

constexpr std::size_t most_news = 6;
constexpr int most_versions_compared = 2000;

// Objects in the order in which they were first added.
struct Recency {
  std::set<Key> known;
  std::vector<Key> objects;

  void add(const Key& object) {
    if (known.insert(object).second) objects.push_back(object);
  }
};

// The latest of something, one for each object.
struct News {
  std::set<Key> objects;
  Items rows;

  bool wants(const Record& record) const { return rows.size() < most_news && !objects.contains(record.object); }
  void add(const History& history, const Fact& record) {
    objects.insert(record->object);
    rows.push_back(row_of(history, record));
  }
};

bool is_actor(std::string_view kind) { return find_actor_kind(kind) != nullptr; }
bool has(std::string_view text, std::string_view word) { return text.find(word) != std::string_view::npos; }

std::string kind_named(const JournalReader& source, const std::string& word) {
  try {
    return find_kind_named(source, word);
  } catch (const std::invalid_argument&) {
    return {};
  }
}

}  // namespace

Catalog::Catalog(const History& history) : history_(history) {
  Recency busy;
  Recency all;
  News failures;
  News edits;
  Instant from = Instant::max();
  Instant to{};
  std::size_t visited = 0;
  int compared = 0;
  history.scan_back({}, [&](const Fact& record) {
    since_ = record->seq;
    to = std::max(to, record->time);
    if (busy.objects.size() <= most_lanes) from = std::min(from, record->time);
    const bool is_decision = record->type == RecordType::decision;
    if (is_decision) all.add(record->object);
    if (is_decision && has_writes(*record)) busy.add(record->object);
    if (is_decision || record->type == RecordType::outcome)
      texts_.push_back({record->seq, text::lowered(summarize(*record))});
    if (failures.wants(*record) && is_failure(*record)) failures.add(history, record);
    if (is_version(*record) && edits.wants(*record) && is_actor(record->object.kind()) &&
        ++compared <= most_versions_compared) {
      const Mark mark = mark_of(history, record);
      if (mark == Mark::edit || mark == Mark::deletion) edits.add(history, record);
    }
    return ++visited < recent_records;
  });
  // Every actor decides after a start, so those that wrote something come first.
  for (const Key& object : all.objects) busy.add(object);
  Items lanes;
  for (std::size_t index = 0; index < std::min(busy.objects.size(), most_lanes); ++index)
    lanes.push_back(Json::object({{"object", busy.objects[index].text()}, {"role", "recent"}}));
  overview_ = Json::object({{"lanes", lanes},
                            {"truncated", all.objects.size() > most_lanes || visited < history.reader().size()},
                            {"from", unix_micros(std::min(from, to))},
                            {"to", unix_micros(to)},
                            {"failures", failures.rows},
                            {"edits", edits.rows}});
}

Json Catalog::search(std::string_view text, Instant now) {
  std::string spaced = text::lowered(text);
  const std::vector<std::string> phrase = text::split(spaced, ' ');
  std::replace(spaced.begin(), spaced.end(), '/', ' ');
  std::size_t total = 0;
  Items objects;
  for (const Key& object : objects_matching(text::split(spaced, ' '), total)) objects.emplace_back(object.text());
  return Json::object({{"objects", objects},
                       {"moreObjects", total - objects.size()},
                       {"records", records_matching(phrase)},
                       {"moment", record_at(text::trimmed(text), now)},
                       {"since", number(since_)}});
}

const std::vector<Catalog::Name>& Catalog::names() {
  if (!names_.empty()) return names_;
  for (const std::string& kind : history_.reader().kinds()) {
    const bool of_actors = is_actor(kind);
    history_.reader().scan_keys(kind, "", [&](const Key& object) {
      names_.push_back({object, text::lowered(object.text()), of_actors});
      return true;
    });
  }
  return names_;
}

// Objects that are named exactly come first, and those that reckon decides about before their children.
std::vector<Key> Catalog::objects_matching(const std::vector<std::string>& words, std::size_t& total) {
  if (words.empty()) return {};
  const std::string kind = kind_named(history_.reader(), words.front());
  std::set<std::tuple<bool, bool, bool, std::string_view>> best;
  for (const Name& name : names()) {
    const bool is_of_kind = name.object.kind() == kind;
    const auto is_in_name = [&](const std::string& word) { return has(name.lowered, word); };
    if (!std::all_of(words.begin() + (is_of_kind ? 1 : 0), words.end(), is_in_name)) continue;
    ++total;
    best.emplace(name.object.name() != words.back(), !is_of_kind, !name.is_actor, name.object.text());
    if (best.size() > most_results) best.erase(std::prev(best.end()));
  }
  std::vector<Key> objects;
  objects.reserve(best.size());
  for (const auto& rank : best) objects.emplace_back(std::get<std::string_view>(rank));
  return objects;
}

Items Catalog::records_matching(const std::vector<std::string>& words) const {
  Items rows;
  for (const Text& text : texts_) {
    if (words.empty() || rows.size() == most_results) break;
    if (std::all_of(words.begin(), words.end(), [&](const std::string& word) { return has(text.lowered, word); }))
      rows.push_back(row_of(history_, history_.get(text.seq)));
  }
  return rows;
}

Json Catalog::record_at(std::string_view moment, Instant now) const {
  try {
    const Moment found = find_moment(history_.reader(), moment, now);
    const Fact record = history_.get(found.is_position ? found.since : found.until);
    return record ? row_of(history_, record) : Json();
  } catch (const std::invalid_argument&) {
    return {};
  }
}

}  // namespace reckon::viewer
