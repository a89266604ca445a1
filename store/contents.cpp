#include "store/contents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "store/error.hpp"
#include "store/keys.hpp"

namespace reckon {
namespace {

Json unpack(std::string_view name, std::string_view bytes) {
  try {
    return Json::from_bytes(bytes);
  } catch (const JsonError& error) {
    throw StoreError::damage(fmt::format("checkpoint entry {}: {}", Json(name).dump(), error.what()));
  }
}

}  // namespace

Extent read_extent(const Database& database, Seq synced) {
  Extent extent{.segments = read_positions(database, Table::state, keys::segments)};
  if (extent.segments.empty()) throw StoreError::damage("its list of segments is missing");
  extent.last =
      std::max(keys::read_position(database.last_key(Table::records)), Seq{number(extent.segments.back()) - 1});
  if (extent.last < synced) {
    throw StoreError::damage(
        fmt::format("it ends at record {}, but {} were synced", number(extent.last), number(synced)));
  }
  // With an outdated MANIFEST, RocksDB goes from the files that it knows to the logs that are left, and sees no gap.
  const Seq first_logged = next(keys::read_position(database.last_flushed_key(Table::records)));
  for (const Seq seq : {extent.first(), std::max(extent.first(), first_logged)}) {
    if (seq <= extent.last) read_record(database, seq);
  }
  return extent;
}

Fact decode_stored(Seq seq, std::string_view bytes) {
  try {
    Fact record = std::make_shared<const Record>(decode_record(Json::from_bytes(bytes)));
    if (record->seq != seq) throw StoreError::damage(fmt::format("record {} is missing", number(seq)));
    return record;
  } catch (const JsonError& error) {
    throw StoreError::damage(fmt::format("record {}: {}", number(seq), error.what()));
  }
}

Fact read_record(const Database& database, Seq seq) {
  const auto bytes = database.get(Table::records, keys::position(seq));
  if (!bytes) throw StoreError::damage(fmt::format("record {} is missing", number(seq)));
  return decode_stored(seq, *bytes);
}

void scan_records(const Database& database, Seq from, const std::function<bool(const Fact&)>& visit) {
  Seq expected = from;
  database.scan(Table::records, keys::position(from), [&](std::string_view key, std::string_view bytes) {
    if (key.size() != keys::position_bytes) return true;  // A copy.
    const Fact record = decode_stored(expected, bytes);
    expected = next(expected);
    return visit(record);
  });
}

std::vector<Seq> read_positions(const Database& database, Table table, std::string_view prefix) {
  std::vector<Seq> positions;
  database.scan_prefix(table, prefix, [&](std::string_view rest, std::string_view /*value*/) {
    if (rest.size() == keys::position_bytes) positions.push_back(keys::read_position(rest));
    return true;
  });
  return positions;
}

void read_checkpoint(const Database& database, const std::function<void(std::string_view, const Json&)>& visit) {
  database.scan_prefix(Table::state, keys::checkpoint, [&](std::string_view name, std::string_view bytes) {
    visit(name, unpack(name, bytes));
    return true;
  });
}

}  // namespace reckon
