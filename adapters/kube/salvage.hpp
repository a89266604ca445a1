// The API server stores JSON that our parser refuses. Anyone who may write one object could stop a whole list or watch
// with it, so such text gets a second reading with the offending parts tamed.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon {

inline constexpr int salvaged_depth = max_json_depth / 2;

// Replaces what is nested deeper than `salvaged_depth` with null, and turns integers beyond 64 bits into reals.
std::string salvage_json(std::string_view text);

// Returns `read(text)`, or failing that `read` of the salvaged text. Throws JsonError if that fails too.
template <class Read>
auto read_or_salvage(std::string_view text, const Read& read) {
  try {
    return read(text);
  } catch (const JsonError&) {
    return read(salvage_json(text));
  }
}

}  // namespace reckon
