#include "store/index.hpp"

#include "store/keys.hpp"

namespace reckon {
namespace {

// What opening a journal may have to read.
constexpr std::size_t longest_tail_records = 4096;
constexpr std::size_t longest_tail_bytes = std::size_t{2} << 20U;

}  // namespace

Index::Index(const Database& database) {
  const Seq indexed = keys::read_position(database.get(Table::state, keys::indexed).value_or(""));
  scan_records(database, next(indexed), [&](const Fact& record) {
    add(*record);
    return true;
  });
}

void Index::add(const Record& record) {
  if (!record.object.empty()) tail_[keys::object_list(record.object)].push_back(record.seq);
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

std::vector<Seq> Index::records_of(const Database& database, const Extent& extent, const Key& object) const {
  return read_list(database, extent, keys::object_list(object));
}

std::vector<Seq> Index::effects_of(const Database& database, const Extent& extent, Seq cause) const {
  const std::vector<Seq> pairs = read_list(database, extent, keys::cause_list(cause));
  std::vector<Seq> effects;
  for (std::size_t index = 0; index + 1 < pairs.size(); index += 2) {
    if (pairs[index] == cause) effects.push_back(pairs[index + 1]);
  }
  return effects;
}

std::vector<Seq> Index::read_list(const Database& database, const Extent& extent, const std::string& name) const {
  std::vector<Seq> list;
  for (const Seq segment : extent.segments) {
    database.scan_prefix(Table::index, keys::list_in(segment, name),
                         [&](std::string_view rest, std::string_view bytes) {
                           if (rest.size() != keys::position_bytes) return true;  // Of a longer name.
                           for (std::size_t offset = 0; offset < bytes.size(); offset += keys::position_bytes) {
                             list.push_back(keys::read_position(bytes.substr(offset)));
                           }
                           return true;
                         });
  }
  if (const auto found = tail_.find(name); found != tail_.end()) {
    list.insert(list.end(), found->second.begin(), found->second.end());
  }
  return list;
}

}  // namespace reckon
