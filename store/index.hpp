#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "store/contents.hpp"

namespace reckon {

// The indexes by object and by cause.
//
// RocksDB charges by the entry, so an entry for each record and cause would cost more than the records do. Instead the
// newest records, the tail, are indexed in memory, and stored as lists once there are enough of them. Whoever opens the
// journal reads the tail again.
class Index {
 public:
  explicit Index(const Database& database);

  void add(const Record& record);
  bool tail_is_long() const;
  // Adds the tail to the database's next write. It must lie in `segment`, and end at `last`.
  void store_tail(Database& database, Seq segment, Seq last);

  // Both are ascending.
  std::vector<Seq> records_of(const Database& database, const Extent& extent, const Key& object) const;
  std::vector<Seq> effects_of(const Database& database, const Extent& extent, Seq cause) const;

 private:
  std::vector<Seq> read_list(const Database& database, const Extent& extent, const std::string& name) const;

  std::unordered_map<std::string, std::vector<Seq>> tail_;  // By the list's name.
  std::size_t tail_records_ = 0;
  std::size_t tail_bytes_ = 0;
};

}  // namespace reckon
