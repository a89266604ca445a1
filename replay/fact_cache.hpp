#pragma once

#include <cstddef>
#include <unordered_map>

#include "store/reader.hpp"

namespace reckon {

// The records of a journal, of which the recently used stay in memory.
class FactCache {
 public:
  explicit FactCache(const JournalReader& journal, std::size_t capacity_bytes = std::size_t{32} << 20U)
      : journal_(journal), capacity_bytes_(capacity_bytes) {}

  Fact get(Seq seq);  // Null if the journal lacks it.
  void keep(const Fact& fact);

 private:
  const JournalReader& journal_;
  std::size_t capacity_bytes_;
  // When the young half is full, it replaces the old one.
  std::unordered_map<Seq, Fact> young_;
  std::unordered_map<Seq, Fact> old_;
  std::size_t young_bytes_ = 0;
};

}  // namespace reckon
