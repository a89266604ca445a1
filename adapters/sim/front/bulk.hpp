// Objects as text, about as long as a real API server's.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::sim {

// The object, with a `fieldsV1` in each entry of its `managedFields`. On a real server those are a third to a half of
// the text, which every client must read past. The first entry that is of no subresource is credited with all but the
// status, and the first that is of the status with that.
std::string bulky_text(const Json& object);

// Remembers the latest texts, since a write's answer and its watch events carry the same one.
class RecentTexts {
 public:
  std::string_view text_of(const Json& object);  // Lasts until the next call.

 private:
  struct Entry {
    Json object;  // Keeps its address from being used again.
    std::string text;
  };

  std::array<Entry, 509> entries_;
};

}  // namespace reckon::sim
