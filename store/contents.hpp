// What the tables of an open journal mean. The writer and the readers share this.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "events/record.hpp"
#include "store/database.hpp"

namespace reckon {

// The stretch of records that a journal retains.
struct Extent {
  std::vector<Seq> segments;  // The first position of each, ascending. There is always one; the last may be empty.
  Seq last{};

  Seq first() const { return segments.front(); }
};

// All of these throw StoreError.

// Also checks that the journal reaches `synced`, and that no write-ahead log is missing.
Extent read_extent(const Database& database, Seq synced);
Fact decode_stored(Seq seq, std::string_view bytes);
Fact read_record(const Database& database, Seq seq);  // One that must be there.
// Visits records in order, for as long as `visit` says. The first must be retained, or past the end.
void scan_records(const Database& database, Seq from, const std::function<bool(const Fact&)>& visit);
// The positions that follow `prefix` in a table's keys, ascending.
std::vector<Seq> read_positions(const Database& database, Table table, std::string_view prefix);
void read_checkpoint(const Database& database, const std::function<void(std::string_view, const Json&)>& visit);

}  // namespace reckon
