// From a moment as people write it to positions in a journal.
#pragma once

#include <string_view>

#include "store/reader.hpp"

namespace reckon {

// A moment covers all that its text could mean: "14:02" is that whole minute.
struct Moment {
  Seq since{};  // The first position that is not before it. It may be past the end.
  Seq until{};  // The last position that is not after it; Seq::none if every record is later.
  bool is_position = false;
};

// Takes a position ("4211" or "#4211"), RFC 3339, a date or a time of day in UTC ("2026-03-01", "14:02:11"), or an age
// ("10m", "1h30m ago"). An age counts back from `now`, or from the end of a capture. Throws std::invalid_argument.
Moment find_moment(const JournalReader& source, std::string_view text, Instant now);

}  // namespace reckon
