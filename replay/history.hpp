// A journal or capture as people are shown it: censored, and with the look-ups that explanations need.
#pragma once

#include <cstddef>
#include <functional>
#include <unordered_map>
#include <vector>

#include "store/reader.hpp"

namespace reckon {

// No call but `scan` takes longer for a longer journal. The reader must outlive this, and one thread at a time may use
// either. Every call throws StoreError if the source is unreadable.
class History {
 public:
  using Visit = JournalReader::Visit;

  explicit History(const JournalReader& reader, bool include_sensitive = false)
      : reader_(reader), include_sensitive_(include_sensitive) {}

  // Gives records uncensored: use it for positions, keys, replay and export.
  const JournalReader& reader() const { return reader_; }
  Fact shown(const Fact& record) const;  // The record, censored if it should be.

  // As the reader's. An empty key stands for every record.
  Fact get(Seq seq) const;
  void scan(const Key& object, const Visit& visit, Seq from = Seq::none) const;
  void scan_back(const Key& object, const Visit& visit, Seq from = JournalReader::newest) const;
  void remember(const Fact& record) const;            // One that a scan gave, for a `get` that will soon follow.
  std::vector<Fact> get_all(const Json& seqs) const;  // Leaves out those that the source lacks.

  // The latest observation or deletion of `object` up to `at`, or null. With a `source`, only of that source.
  Fact version_at(const Key& object, Seq at, std::string_view source = {}) const;
  // The observation that an observation or deletion replaced; null if the object was new, or that one is not retained.
  Fact version_before(const Record& version) const;
  // The observation with which an object reached the generation that it has in `version`, as far as is retained.
  Fact start_of_generation(const Fact& version) const;

  Fact decision_at(const Key& actor, Seq at) const;  // The latest up to `at`, or null.
  // The decisions that a record led to at once: the first few, if there are many.
  std::vector<Fact> decisions_after(const Record& cause) const;
  // The outcome of one of a decision's effects; null if there is none yet, or the effect was withheld.
  Fact outcome_of(const Record& decision, const Json& effect) const;
  // The observation of `object` that a decision saw, or null.
  Fact seen_by(const Record& decision, const Key& object) const;

 private:
  const JournalReader& reader_;
  bool include_sensitive_;
  mutable std::unordered_map<Seq, Fact> recent_;
};

constexpr Seq previous(Seq seq) { return seq == Seq::none ? seq : Seq{number(seq) - 1}; }
inline Seq seq_in(const Json& value) { return static_cast<Seq>(value.integer()); }

inline bool is_version(const Record& record) {
  return record.type == RecordType::observation || record.type == RecordType::deletion;
}

}  // namespace reckon
