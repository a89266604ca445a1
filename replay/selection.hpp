// A choice among a journal's records.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "replay/history.hpp"

namespace reckon {

// A record must pass every test that is set.
struct RecordFilter {
  std::set<Key> objects;
  std::string ns;
  std::vector<std::string> kinds;  // As people write them; see replay/naming.hpp.
  std::set<RecordType> types;
  bool only_writes = false;    // Decisions that write, and those writes' outcomes.
  bool only_failures = false;  // As `is_failure` has it.
  Seq since{};
  Seq until = JournalReader::newest;
  std::optional<std::size_t> last;  // Only that many, from the end.

  bool admits(const Record& record) const;
};

// Visits the selected records in order. `on_progress` hears of every record that is looked at.
void scan_selected(const History& history, const RecordFilter& selection, const History::Visit& visit,
                   const JournalReader::OnProgress& on_progress);

// Throws std::invalid_argument, which lists the types.
RecordType record_type_named(std::string_view name);

}  // namespace reckon
