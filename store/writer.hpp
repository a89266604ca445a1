#pragma once

#include <bitset>
#include <cstdint>
#include <unordered_map>

#include "store/contents.hpp"
#include "store/folder.hpp"
#include "store/index.hpp"
#include "store/journal.hpp"

namespace reckon {

// One spell of writing to a journal: appends batches to the newest segment, and drops the oldest segments.
// Every call throws StoreError. After that, the disk may be ahead of this object, so make a new one.
class JournalWriter {
 public:
  static void create(const JournalFolder& folder);
  // The journal must reach `known`.
  JournalWriter(const JournalFolder& folder, const JournalOptions& options, Seq known);

  const Database& database() const { return database_; }
  Seq last() const { return extent_.last; }
  std::uint64_t size_bytes() const { return measured_bytes_ + unmeasured_bytes_; }

  // Skips the records that are already there, which a write that seemed to fail may have left.
  void append(const Batch& batch, bool sync);

  // These may start a segment, so they must not come between two tries of one batch.
  void retain_by_size();  // Cheap enough to follow every batch.
  void retain_by_age(Instant now);

 private:
  void put_copy(const Record& record, Seq batch_end);
  bool note_copy(Seq original);  // Whether it is the segment's first.

  void start_segment();
  void drop_segments(std::size_t count);
  void trim();
  std::uint64_t flushed_bytes(Seq from, Seq end) const;

  static constexpr std::size_t page_bits = 256;

  std::uint64_t retain_size_;
  Duration retain_for_;
  Database database_;
  File synced_;
  Extent extent_;
  Index index_;
  // The older records that the newest segment has a copy of, as a sparse bitmap.
  std::unordered_map<std::uint64_t, std::bitset<page_bits>> copied_;
  std::uint64_t measured_bytes_ = 0;
  std::uint64_t unmeasured_bytes_ = 0;  // Written since.
};

}  // namespace reckon
