// The lines of a capture, for its writer and its reader. docs/captures.md has the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "events/record.hpp"

namespace reckon::capture {

inline constexpr std::int64_t format = 1;
inline constexpr std::string_view format_name = "reckon-capture";

struct Limits {
  std::size_t line_bytes = std::size_t{32} << 20U;  // Also for the blank lines, all together.
  std::uint64_t text_bytes = std::uint64_t{16} << 30U;
  // Beyond `free_text_bytes`, zstd may expand by this factor at most.
  std::uint64_t expansion = 1000;
  std::uint64_t free_text_bytes = std::uint64_t{64} << 20U;
};

// Each line's checksum is seeded with the one before, so it also vouches for the line's place.
class Chain {
 public:
  // `object` is the text of a JSON object with at least one member. Returns it with the member `sum`, and a newline.
  std::string seal(std::string_view object);
  // Whether `line`, without its line ending, is sealed as the next one. If so, the chain moves on.
  bool accept(std::string_view line);

 private:
  std::uint64_t sum_ = 0;
};

// Unsealed. A record that is not on the timeline is there because a decision saw it.
std::string record_line(const Record& record, bool on_timeline);
Record record_in(const Json& line);  // Throws JsonError.

}  // namespace reckon::capture
