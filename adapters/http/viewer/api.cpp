#include "adapters/http/viewer/api.hpp"

#include <algorithm>

#include "adapters/http/viewer/rows.hpp"
#include "replay/naming.hpp"
#include "replay/snapshot.hpp"

namespace reckon::viewer {
namespace {

constexpr int density_bars = 120;

}  // namespace

Api::Api(JournalReader reader, const Options& options)
    : options_(options), reader_(std::move(reader)), history_(reader_, options.include_sensitive), marks_(history_) {}

Json Api::source(const Query& /*query*/) {
  if (source_) return source_;
  const Fact first = reader_.get(reader_.first());
  const Fact last = reader_.get(reader_.last());
  const Instant from = first && last ? std::min(first->time, last->time) : Instant();
  const Instant to = first && last ? std::max(first->time, last->time) : Instant();
  source_ = Json::object({{"name", options_.source},
                          {"capture", reader_.is_capture()},
                          {"cutShort", reader_.cut_short()},
                          {"sensitive", options_.include_sensitive},
                          {"records", reader_.size()},
                          {"first", number(reader_.first())},
                          {"last", number(reader_.last())},
                          {"from", unix_micros(from)},
                          {"to", unix_micros(to)},
                          {"density", density(from, to)}});
  return source_;
}

Json Api::overview(const Query& /*query*/) { return catalog().overview(); }

Json Api::search(const Query& query) {
  const std::string text = query.text("q");
  return catalog().search(text, std::chrono::floor<Duration>(std::chrono::system_clock::now()));
}

Json Api::family(const Query& query) { return to_json(family_in(query)); }

Json Api::marks(const Query& query) {
  const Window window{query.time("from"), query.time("to"), Duration(query.number("step", 1))};
  if (window.to < window.from) throw std::invalid_argument("to is before from");
  if ((window.to - window.from) / window.step > most_steps)
    throw std::invalid_argument(fmt::format("step is too small: a window has at most {} steps", most_steps));
  const std::vector<std::string> objects = query.texts("object", most_objects);
  return marks_.marks(std::vector<Key>(objects.begin(), objects.end()), window);
}

Json Api::rows(const Query& query) {
  const auto reach = static_cast<std::size_t>(query.number("reach", 1, most_reach));
  const Seq at = query.has("time") ? reader_.position_at(query.time("time")) : position_in(query);
  return rows_around(history_, query.has("object") ? family_in(query).objects() : std::vector{Key()}, at, reach);
}

Json Api::record(const Query& query) {
  const Seq seq = query.seq("at");
  if (const Fact found = history_.get(seq)) return detail_of(history_, found);
  throw NotFound(fmt::format("there is no record #{} here: {} has #{} to #{}", number(seq), options_.source,
                             number(reader_.first()), number(reader_.last())));
}

Json Api::why(const Query& query) { return marked(history_, explain(history_, {.object = family_in(query).object})); }

// With what has changed since the record before.
Json Api::state(const Query& query) {
  const Key object = family_in(query).object;
  const Seq at = position_in(query);
  const Snapshot now = snapshot_at(history_, object, at);
  const bool has_past = at > reader_.first();
  const auto deltas =
      has_past ? deltas_between(snapshot_at(history_, object, previous(at)), now) : std::vector<Delta>();
  return to_json(now).with("deltas", to_json(deltas));
}

Catalog& Api::catalog() { return catalog_ ? *catalog_ : catalog_.emplace(history_); }

const Family& Api::family_in(const Query& query) {
  const std::string name = query.text("object");
  if (family_ && family_->object.text() == name) return *family_;
  Key object;
  history_.scan_back(Key(name), [&](const Fact& record) {
    object = record->object;
    return false;
  });
  try {
    if (object.empty()) object = find_object(reader_, {name});
  } catch (const std::invalid_argument& error) {
    throw NotFound(error.what());
  }
  return family_.emplace(family_of(history_, object));
}

Seq Api::position_in(const Query& query) const {
  return query.has("at") ? std::min(query.seq("at"), reader_.last()) : reader_.last();
}

// How many positions pass in each equal part of the time, which takes no reading of the records between.
Json Api::density(Instant from, Instant to) const {
  Items bars;
  Seq before = previous(reader_.first());
  for (int bar = 1; bar <= density_bars; ++bar) {
    const Seq reached = std::max(before, reader_.position_at(from + (to - from) * bar / density_bars));
    bars.emplace_back(number(reached) - number(before));
    before = reached;
  }
  return bars;
}

}  // namespace reckon::viewer
