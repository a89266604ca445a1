#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "store/archive.hpp"
#include "store/contents.hpp"

namespace reckon {

// The indexes by object and by cause, and of the places where the clock was set back.
//
// RocksDB charges by the entry, so an entry for each record and cause would cost more than the records do. Instead the
// newest records, the tail, are indexed in memory, and stored as lists once there are enough of them. Whoever opens the
// journal reads the tail again.
class Index {
 public:
  Index(const Database& database, const Extent& extent);

  void add(const Record& record);
  bool tail_is_long() const;
  // Adds the tail to the database's next write. It must lie in `segment`, and end at `last`.
  void store_tail(Database& database, Seq segment, Seq last);

  // These mean what their namesakes in Archive do.
  void visit_records(const Database& database, const Extent& extent, const std::string& object, Seq from,
                     Direction direction, const std::function<bool(Seq)>& visit) const;
  std::vector<Seq> effects_of(const Database& database, const Extent& extent, Seq cause) const;
  std::vector<Seq> clock_resets(const Database& database, const Extent& extent) const;
  std::vector<std::string> names_from(const Database& database, const Extent& extent, const std::string& from,
                                      std::size_t most) const;

 private:
  // The part of a list that lies in one segment, given by its place in the extent.
  std::vector<Seq> read_list(const Database& database, const Extent& extent, std::size_t segment,
                             const std::string& name) const;

  std::map<std::string, std::vector<Seq>> tail_;  // By the list's name.
  Instant latest_time_ = Instant::min();
  std::size_t tail_records_ = 0;
  std::size_t tail_bytes_ = 0;
};

}  // namespace reckon
