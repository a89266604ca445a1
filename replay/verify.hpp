// Makes a journal's decisions again, and compares them with the recorded ones.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "actors/common/system.hpp"
#include "store/reader.hpp"

namespace reckon {

using FindKind = std::function<const ActorKind*(std::string_view name)>;  // Null for an unknown kind.

struct Difference {
  Fact decision;
  std::string field;  // A JSON Pointer into what the decision made.
  Json recorded;      // Null where one side lacks the field.
  Json replayed;
  std::string problem;  // Why the decision could not be made again at all, if so.
};

struct Verdict {
  std::uint64_t records = 0;
  std::uint64_t decisions = 0;
  std::uint64_t diverged = 0;
  std::optional<Difference> first;
};

// Covers the records of `object`, or all of them if it is empty, in bounded memory.
// Throws StoreError if the journal is unreadable, or lacks a record that a decision saw.
Verdict verify(const JournalReader& journal, const FindKind& find_kind, const Key& object = {});

}  // namespace reckon
