#include "adapters/http/viewer/marks.hpp"

#include <algorithm>
#include <array>

#include "replay/summary.hpp"
#include "replay/transition.hpp"

namespace reckon::viewer {
namespace {

constexpr std::size_t most_entries = 2'000'000;
constexpr std::size_t most_lanes = 4096;
constexpr int reads_for_a_version = 4;  // It is compared with the one before.

// The API server's word is cheaper to get, so the journal is searched only where that is unclear.
bool is_own(const History& history, const Transition& change) {
  const std::string manager = author_of(change).manager;
  if (manager == "reckon") return true;
  if (!manager.empty() && manager.find("reckon") == std::string::npos) return false;
  const auto write = write_behind(history, change);
  return write && !is_withheld(*write->decision);
}

Mark mark_of_version(const History& history, const Fact& version) {
  const Transition change = transition_of(history, version);
  if (version->object.kind() == "Event") return change.is_end() ? Mark::other : Mark::failure;  // We watch warnings.
  if (change.is_end()) return Mark::deletion;
  if (change.type == Transition::Type::hidden || change.type == Transition::Type::first_seen) return Mark::other;
  if (is_own(history, change)) return Mark::write;
  return change.is_deliberate() ? Mark::edit : Mark::other;
}

}  // namespace

std::string_view name_of(Mark mark) {
  constexpr std::array<std::string_view, 8> names{"other",    "message",  "look", "write",
                                                  "decision", "deletion", "edit", "failure"};
  return names.at(static_cast<std::size_t>(mark));
}

Mark mark_of(const History& history, const Fact& record) {
  if (is_version(*record)) return mark_of_version(history, record);
  if (is_failure(*record)) return Mark::failure;
  if (record->type == RecordType::decision) return has_writes(*record) ? Mark::decision : Mark::look;
  if (record->type == RecordType::message) return Mark::message;
  return has_writes(*record) ? Mark::write : Mark::other;
}

Json MarkCache::marks(const std::vector<Key>& objects, const Window& window, int most_reads) {
  forget_all_but(objects);
  // If the clock was set back, the window's ends may come in either order.
  const Seq before = history_.reader().position_at(window.from - 1us);
  const Seq last = history_.reader().position_at(window.to);
  const Seq low = std::min(before, last);
  const Seq high = std::max(before, last);
  const int share = std::max(1, most_reads / std::max(1, static_cast<int>(objects.size())));
  Members lanes;
  bool partial = false;
  for (const Key& object : objects) {
    Lane& lane = lanes_[object];
    if (!cover(lane, object, low, high, share)) partial = true;
    lanes[object.text()] = crowds(lane, low, high, window);
  }
  return Json::object({{"lanes", lanes}, {"partial", partial}});
}

// Returns whether the lane now has all records after `low` and up to `high`.
bool MarkCache::cover(Lane& lane, const Key& object, Seq low, Seq high, int reads) const {
  if (high < lane.low || low > lane.high || lane.low == lane.high) lane = {.low = high, .high = high};
  const auto entry_of = [&](const Fact& record) {
    reads -= is_version(*record) ? reads_for_a_version : 1;
    return Entry{record->seq, record->time, mark_of(history_, record)};
  };
  const auto append = [&](const Fact& record) {
    if (record->seq > high) return false;
    lane.entries.push_back(entry_of(record));
    return reads > 0;
  };
  const auto prepend = [&](const Fact& record) {
    if (record->seq <= low) return false;
    lane.entries.push_front(entry_of(record));
    return reads > 0;
  };
  if (lane.high < high) {
    history_.scan(object, append, next(lane.high));
    lane.high = reads > 0 ? high : lane.entries.back().seq;
  }
  if (lane.low > low && reads > 0) {
    history_.scan_back(object, prepend, lane.low);
    lane.low = reads > 0 ? low : previous(lane.entries.front().seq);
  }
  return lane.low <= low && lane.high >= high;
}

Json MarkCache::crowds(const Lane& lane, Seq low, Seq high, const Window& window) {
  struct Crowd {
    const Entry* first;
    int count;
  };
  std::map<std::pair<std::int64_t, Mark>, Crowd> found;
  auto entry =
      std::partition_point(lane.entries.begin(), lane.entries.end(), [&](const Entry& one) { return one.seq <= low; });
  for (; entry != lane.entries.end() && entry->seq <= high; ++entry) {
    if (entry->time < window.from || entry->time > window.to) continue;
    const std::pair place(entry->time.time_since_epoch() / window.step, entry->mark);
    ++found.try_emplace(place, Crowd{&*entry, 0}).first->second.count;
  }
  Items items;
  items.reserve(found.size());
  for (const auto& [place, crowd] : found) {
    items.push_back(
        Json::array({unix_micros(crowd.first->time), number(crowd.first->seq), name_of(place.second), crowd.count}));
  }
  return items;
}

void MarkCache::forget_all_but(const std::vector<Key>& objects) {
  std::size_t entries = 0;
  for (const auto& [object, lane] : lanes_) entries += lane.entries.size();
  if (entries <= most_entries && lanes_.size() <= most_lanes) return;
  std::erase_if(lanes_, [&](const auto& lane) { return std::count(objects.begin(), objects.end(), lane.first) == 0; });
}

}  // namespace reckon::viewer
