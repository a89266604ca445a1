// The load that users put on one system, worked out from a journal or a capture. See docs/bench.md.
#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "adapters/sim/load/capture/diary.hpp"
#include "store/reader.hpp"

namespace reckon::load {

struct Recording {
  const SubjectKind* kind = nullptr;
  std::vector<std::string> arguments;  // Flags of `reckon run`, for the recorded settings that are not the defaults.

  std::vector<Edit> population;  // Creations of what was there at the start, in a workable order.
  std::vector<TimedEdit> edits;  // The first is at zero. Each creation is of a whole object.
  std::uint64_t subjects = 0;    // The most that there are at once.

  // Subjects that may end in any state, or stay while they are being deleted, since the record shows them in trouble or
  // does not hold all that they need.
  std::unordered_set<Key> excused;
  std::vector<std::string> notes;  // What the load leaves out.
};

struct RecordingOptions {
  std::string system;              // Empty for the one whose subjects were edited most.
  std::optional<Duration> length;  // Of the recorded time that is taken, from the first edit on.
  JournalReader::OnProgress progress;
};

// Throws std::invalid_argument if users edited nothing of the system, and StoreError if the source is unreadable.
Recording read_recording(const JournalReader& reader, const RecordingOptions& options = {});

}  // namespace reckon::load
