#include "store/index.hpp"

#include <algorithm>

#include "store/keys.hpp"

namespace reckon {
namespace {

// What opening a journal may have to read.
constexpr std::size_t longest_tail_records = 4096;
constexpr std::size_t longest_tail_bytes = std::size_t{2} << 20U;

// The place in the extent of the segment that has `seq`, or of the nearest one.
std::size_t segment_of(const Extent& extent, Seq seq) {
  const auto after = std::upper_bound(extent.segments.begin() + 1, extent.segments.end(), seq);
  return static_cast<std::size_t>(after - extent.segments.begin()) - 1;
}

}  // namespace

Index::Index(const Database& database, const Extent& extent) {
  const Seq indexed = keys::read_position(database.get(Table::state, keys::indexed).value_or(""));
  if (indexed >= extent.first()) latest_time_ = read_record(database, indexed)->time;
  scan_records(database, next(indexed), [&](const Fact& record) {
    add(*record);
    return true;
  });
}

void Index::add(const Record& record) {
  if (!record.object.empty()) tail_[keys::object_list(keys::object_name(record.object))].push_back(record.seq);
  if (std::exchange(latest_time_, record.time) > record.time) tail_[keys::clock_list].push_back(record.seq);
  for (const Seq cause : record.causes) {
    std::vector<Seq>& pairs = tail_[keys::cause_list(cause)];
    pairs.insert(pairs.end(), {cause, record.seq});
  }
  ++tail_records_;
  tail_bytes_ += record.body.bytes().size();
}

bool Index::tail_is_long() const { return tail_records_ >= longest_tail_records || tail_bytes_ >= longest_tail_bytes; }

void Index::store_tail(Database& database, Seq segment, Seq last) {
  for (const auto& [name, list] : tail_) {
    std::string bytes;
    for (const Seq seq : list) bytes += keys::position(seq);
    database.put(Table::index, keys::list_in(segment, name) + keys::position(last), bytes);
  }
  database.put(Table::state, keys::indexed, keys::position(last));
  tail_.clear();
  tail_records_ = tail_bytes_ = 0;
}

void Index::visit_records(const Database& database, const Extent& extent, const std::string& object, Seq from,
                          Direction direction, const std::function<bool(Seq)>& visit) const {
  const bool forwards = direction == Direction::forwards;
  const std::size_t start = segment_of(extent, from);
  const std::size_t count = forwards ? extent.segments.size() - start : start + 1;
  for (std::size_t step = 0; step < count; ++step) {
    std::vector<Seq> list =
        read_list(database, extent, forwards ? start + step : start - step, keys::object_list(object));
    if (!forwards) std::reverse(list.begin(), list.end());
    for (const Seq seq : list) {
      if ((forwards ? seq >= from : seq <= from) && !visit(seq)) return;
    }
  }
}

std::vector<Seq> Index::effects_of(const Database& database, const Extent& extent, Seq cause) const {
  std::vector<Seq> effects;
  for (std::size_t segment = segment_of(extent, cause); segment < extent.segments.size(); ++segment) {
    const std::vector<Seq> pairs = read_list(database, extent, segment, keys::cause_list(cause));
    for (std::size_t index = 0; index + 1 < pairs.size(); index += 2) {
      if (pairs[index] == cause) effects.push_back(pairs[index + 1]);
    }
  }
  return effects;
}

std::vector<Seq> Index::clock_resets(const Database& database, const Extent& extent) const {
  std::vector<Seq> resets;
  for (std::size_t segment = 0; segment < extent.segments.size(); ++segment) {
    const std::vector<Seq> list = read_list(database, extent, segment, keys::clock_list);
    resets.insert(resets.end(), list.begin(), list.end());
  }
  return resets;
}

std::vector<std::string> Index::names_from(const Database& database, const Extent& extent, const std::string& from,
                                           std::size_t most) const {
  std::vector<std::string> names;
  for (auto list = tail_.lower_bound(keys::object_lists + from); list != tail_.end() && names.size() < most; ++list) {
    if (!list->first.starts_with(keys::object_lists)) break;
    names.push_back(list->first.substr(1, list->first.size() - 2));
  }
  for (const Seq segment : extent.segments) {
    const std::string prefix = keys::list_in(segment, keys::object_lists);
    const std::size_t before = names.size();
    database.scan(Table::index, prefix + from, [&](std::string_view key, std::string_view /*list*/) {
      if (!key.starts_with(prefix)) return false;
      const std::string_view name = key.substr(prefix.size(), key.size() - prefix.size() - 1 - keys::position_bytes);
      if (names.size() == before || names.back() != name) names.emplace_back(name);
      return names.size() - before < most;
    });
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  names.resize(std::min(names.size(), most));
  return names;
}

std::vector<Seq> Index::read_list(const Database& database, const Extent& extent, std::size_t segment,
                                  const std::string& name) const {
  std::vector<Seq> list;
  const auto add_piece = [&](std::string_view rest, std::string_view bytes) {
    if (rest.size() != keys::position_bytes) return true;  // Of a longer name.
    for (std::size_t offset = 0; offset < bytes.size(); offset += keys::position_bytes) {
      list.push_back(keys::read_position(bytes.substr(offset)));
    }
    return true;
  };
  database.scan_prefix(Table::index, keys::list_in(extent.segments[segment], name), add_piece);
  if (const auto found = tail_.find(name); segment + 1 == extent.segments.size() && found != tail_.end()) {
    list.insert(list.end(), found->second.begin(), found->second.end());
  }
  return list;
}

}  // namespace reckon
