#include "adapters/cli/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/json.hpp"

namespace reckon {
namespace {

unsigned byte_of(char byte) { return static_cast<unsigned char>(byte); }
bool is_continuation(char byte) { return (byte_of(byte) & 0xC0U) == 0x80; }

bool is_unsafe(unsigned code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    return std::string(text);
  }
  const std::string valid = parse_json(Json(text).dump()).string();
  std::string safe;
  for (std::size_t start = 0, end = 0; start < valid.size(); start = end) {
    for (end = start + 1; end < valid.size() && is_continuation(valid[end]);) ++end;
    unsigned code = byte_of(valid[start]) & (end - start == 1 ? 0x7FU : 0x7FU >> (end - start));
    for (std::size_t index = start + 1; index < end; ++index) code = code << 6U | (byte_of(valid[index]) & 0x3FU);
    safe += is_unsafe(code) ? fmt::format("\\u{:04x}", code) : valid.substr(start, end - start);
  }
  return safe;
}

}  // namespace reckon
