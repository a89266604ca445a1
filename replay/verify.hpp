// Makes a journal's decisions again, and compares them with the recorded ones.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "replay/preview.hpp"
#include "replay/rerun.hpp"

namespace reckon {

struct Difference {
  Fact decision;
  std::string field;  // A JSON Pointer into what the decision made.
  Json recorded;      // Null where one side lacks the field.
  Json replayed;
  std::string problem;  // Why the decision could not be made again at all, if so.
  bool hidden = false;  // It may hold a Secret's values, so it has none.
};

struct ReplayVerdict {
  std::uint64_t records = 0;
  std::uint64_t decisions = 0;
  std::uint64_t diverged = 0;
  std::optional<Difference> first;
  std::vector<FieldDifference> fields;
  std::vector<Restart> restarts;
  std::set<std::string> caveats;
  // Decisions that a capture does not have whole. They were skipped, and are not among `decisions`.
  std::uint64_t censored = 0;
  std::uint64_t abridged = 0;
};

struct VerifyOptions {
  Json settings;  // These two are for Rerunner.
  std::vector<const System*> systems;
  bool include_sensitive = false;
  JournalReader::OnProgress progress;
};

// Covers the records of `object`, or all of them if it is empty. Memory grows only with the objects that differ.
// Throws StoreError if the journal is unreadable, or lacks a record that a decision saw.
ReplayVerdict verify(const JournalReader& journal, const FindKind& find_kind, const Key& object = {},
                     const VerifyOptions& options = {});

}  // namespace reckon
