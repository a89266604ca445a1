// Names for children. All are derived, so that a repeated attempt arrives at the same name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace reckon {

// Five characters from the alphabet that the API server uses for `generateName`.
std::string derived_suffix(std::string_view owner_uid, std::int64_t attempt);

// Text for a status: cut to about `max_bytes` at a character's boundary.
std::string abridged(std::string_view text, std::size_t max_bytes = 1000);

}  // namespace reckon
