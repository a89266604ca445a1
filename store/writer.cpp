#include "store/writer.hpp"

#include <algorithm>

#include "store/keys.hpp"

namespace reckon {
namespace {

// More segments would follow the limits more closely, but each one stores the facts that it refers to again.
constexpr std::uint64_t segments_per_size = 16;
constexpr int segments_per_age = 8;
// Bounds the part of the index that a compaction rewrites.
constexpr std::uint64_t largest_segment_bytes = std::uint64_t{64} << 20U;

std::string segment_key(Seq segment) { return keys::segments + keys::position(segment); }

}  // namespace

void JournalWriter::create(const JournalFolder& folder) {
  Database database(folder.path(), Database::Mode::create);
  database.put(Table::state, segment_key(next(Seq::none)));
  database.write(true);
}

JournalWriter::JournalWriter(const JournalFolder& folder, const JournalOptions& options, Seq known)
    : retain_size_(options.retain_size),
      retain_for_(options.retain_for),
      database_(folder.path(), Database::Mode::write, options.retain_size),
      synced_(folder.open_synced()),
      extent_(read_extent(database_, known)),
      index_(database_, extent_),
      measured_bytes_(database_.size_bytes()) {
  // Opening has moved the logs into synced files.
  JournalFolder::write_synced(synced_, extent_.last);
  for (const Seq original : read_positions(database_, Table::index, keys::copies_in(extent_.segments.back()))) {
    note_copy(original);
  }
}

void JournalWriter::append(const Batch& batch, bool sync) {
  Seq end = extent_.last;
  for (const Fact& record : batch.records) {
    if (record->seq <= extent_.last) continue;
    database_.put(Table::records, keys::position(record->seq), encode(*record).bytes());
    index_.add(*record);
    end = record->seq;
  }
  if (index_.tail_is_long()) index_.store_tail(database_, extent_.segments.back(), end);
  for (const Fact& fact : batch.references) {
    if (end > extent_.last && fact->seq < extent_.segments.back() && note_copy(fact->seq)) put_copy(*fact, end);
  }
  for (const auto& [name, value] : batch.checkpoint) {
    if (value) {
      database_.put(Table::state, keys::checkpoint + name, value.bytes());
    } else {
      database_.remove(Table::state, keys::checkpoint + name);
    }
  }
  unmeasured_bytes_ += database_.write(sync);
  extent_.last = end;
  if (sync) JournalFolder::write_synced(synced_, end);
}

void JournalWriter::put_copy(const Record& record, Seq batch_end) {
  const std::string key = keys::copy(batch_end, record.seq);
  database_.put(Table::records, key, encode(record).bytes());
  database_.put(Table::index, keys::copies_in(extent_.segments.back()) + keys::position(record.seq), key);
}

bool JournalWriter::note_copy(Seq original) {
  auto bit = copied_[number(original) / page_bits][number(original) % page_bits];
  const bool first = !bit;
  bit = true;
  return first;
}

void JournalWriter::retain_by_size() {
  if (unmeasured_bytes_ < database_.buffer_bytes() / 2) return;
  const std::uint64_t segment_bytes = std::min(retain_size_ / segments_per_size, largest_segment_bytes);
  if (flushed_bytes(extent_.segments.back(), next(extent_.last)) >= segment_bytes) start_segment();
  trim();
}

void JournalWriter::retain_by_age(Instant now) {
  database_.check_background_work();
  const auto age_of = [&](Seq seq) { return now - read_record(database_, seq)->time; };
  const std::vector<Seq>& segments = extent_.segments;
  if (segments.back() <= extent_.last && age_of(segments.back()) > retain_for_ / segments_per_age) start_segment();
  std::size_t expired = 0;
  while (expired + 1 < segments.size() && age_of(Seq{number(segments[expired + 1]) - 1}) > retain_for_) ++expired;
  drop_segments(expired);
  trim();
}

void JournalWriter::start_segment() {
  const Seq segment = next(extent_.last);
  if (segment == extent_.segments.back()) return;
  index_.store_tail(database_, extent_.segments.back(), extent_.last);
  database_.put(Table::state, segment_key(segment));
  database_.write(false);
  database_.start_new_files();
  extent_.segments.push_back(segment);
  copied_ = {};
}

// The list of segments is what says which records exist, so it is synced before any file goes.
void JournalWriter::drop_segments(std::size_t count) {
  if (count == 0) return;
  std::vector<Seq>& segments = extent_.segments;
  for (std::size_t index = 0; index < count; ++index) database_.remove(Table::state, segment_key(segments[index]));
  database_.write(true);
  segments.erase(segments.begin(), segments.begin() + static_cast<std::ptrdiff_t>(count));
}

// Drops what is over the size, and deletes the files of all that was dropped. RocksDB keeps a file that it is still
// placing, so that one does not count here, and goes the next time.
void JournalWriter::trim() {
  const std::vector<Seq>& segments = extent_.segments;
  const std::uint64_t size = database_.size_bytes();
  std::size_t excess = 0;
  // The newest segment may be empty, so the one before it stays too.
  while (excess + 2 < segments.size() && size > retain_size_ + flushed_bytes(Seq::none, segments[excess])) ++excess;
  drop_segments(excess);
  for (const Table table : {Table::records, Table::index}) {
    database_.delete_files_before(table, keys::position(extent_.first()));
  }
  measured_bytes_ = database_.size_bytes();
  unmeasured_bytes_ = 0;
}

std::uint64_t JournalWriter::flushed_bytes(Seq from, Seq end) const {
  return database_.flushed_bytes(Table::records, keys::position(from), keys::position(end)) +
         database_.flushed_bytes(Table::index, keys::position(from), keys::position(end));
}

}  // namespace reckon
