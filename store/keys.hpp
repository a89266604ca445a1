// The keys of the journal's three tables; docs/journal.md lists them. A segment is named by its first position.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "events/record.hpp"

namespace reckon::keys {

inline constexpr std::size_t position_bytes = 8;

// Big-endian, so that keys sort as positions do.
inline std::string position(Seq seq) {
  std::string bytes(position_bytes, '\0');
  for (std::size_t index = 0; index < position_bytes; ++index) {
    bytes[position_bytes - 1 - index] = static_cast<char>(number(seq) >> (8 * index));
  }
  return bytes;
}

inline Seq read_position(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes.substr(0, position_bytes)) value = value << 8U | static_cast<unsigned char>(byte);
  return Seq{value};
}

// Records. A copy sorts after the batch that needed it, so that this table is only ever appended to.
inline std::string copy(Seq batch_end, Seq original) { return position(batch_end) + position(original); }

// Index. A position follows each of these prefixes.
inline std::string copies_in(Seq segment) { return position(segment) + 'k'; }
inline std::string list_in(Seq segment, const std::string& name) { return position(segment) + name; }

// The names of the index's lists. Neighbouring causes share one.
inline std::string cause_list(Seq cause) { return 'e' + position(Seq{number(cause) / 256}); }
inline const char* const clock_list = "t";
inline const char* const object_lists = "o";
inline std::string object_list(const std::string& name) { return object_lists + name + '\0'; }

// An object's key, with its kind in lower case.
inline std::string object_name(const Key& object) {
  std::string name = object.text();
  for (std::size_t index = 0, end = object.kind().size(); index < end; ++index) {
    if (name[index] >= 'A' && name[index] <= 'Z') name[index] += 'a' - 'A';
  }
  return name;
}

// State.
inline const char* const checkpoint = "c";  // A name follows.
inline const char* const indexed = "i";
inline const char* const segments = "s";  // A position follows.

}  // namespace reckon::keys
