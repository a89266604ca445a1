// The byte layout of a packed Json, for the files of this folder that read or write it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon {

// A value's first byte. Strings and containers go on with a varint length and that many bytes.
enum class Tag : char { null, no, yes, integer, real, string, array, object };

inline constexpr std::size_t max_varint_size = 10;

inline std::uint64_t read_varint(const char*& position) {
  std::uint64_t value = static_cast<unsigned char>(*position++);
  if (value < 0x80) [[likely]] {
    return value;
  }
  value &= 0x7FU;
  for (unsigned shift = 7;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*position++);
    value |= static_cast<std::uint64_t>(byte & 0x7FU) << shift;
    if (byte < 0x80) return value;
  }
}

inline char* write_varint(char* position, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) *position++ = static_cast<char>(value | 0x80U);
  *position++ = static_cast<char>(value);
  return position;
}

inline std::size_t varint_size(std::uint64_t value) { return (std::bit_width(value | 1U) + 6) / 7; }

inline char* write_raw(char* position, std::string_view bytes) {
  return std::copy(bytes.begin(), bytes.end(), position);
}
inline char* write_sized(char* position, std::string_view text) {
  return write_raw(write_varint(position, text.size()), text);
}
inline std::size_t sized_size(std::string_view text) { return varint_size(text.size()) + text.size(); }

inline std::string_view read_sized(const char*& position) {
  const std::size_t size = read_varint(position);
  position += size;
  return {position - size, size};
}

inline const char* skip_value(const char* position) {
  const auto tag = static_cast<Tag>(*position++);
  if (tag >= Tag::string) {
    read_sized(position);
  } else if (tag == Tag::integer) {
    read_varint(position);
  } else if (tag == Tag::real) {
    position += sizeof(double);
  }
  return position;
}

// The value of the member `key` in the packed value at `value`; null if that is no object, or has no such member.
inline const char* find_member(const char* value, std::string_view key) {
  if (value == nullptr || static_cast<Tag>(*value) != Tag::object) return nullptr;
  ++value;
  const auto initial = [](std::string_view name) { return name.empty() ? 0 : static_cast<unsigned char>(name[0]); };
  const int wanted = initial(key);
  const std::string_view members = read_sized(value);
  for (const char* position = members.data(); position != value; position = skip_value(position)) {
    const std::string_view name = read_sized(position);
    if (initial(name) < wanted) continue;
    if (initial(name) > wanted) break;
    if (name == key) return position;
  }
  return nullptr;
}

// Byte order. Most keys differ in their first byte, which spares a call.
inline bool is_key_before(std::string_view a, std::string_view b) {
  if (a.empty() || b.empty() || a[0] == b[0]) return a < b;
  return static_cast<unsigned char>(a[0]) < static_cast<unsigned char>(b[0]);
}

// Writes one value, front to back. The caller gives keys in order.
class Packer {
 public:
  Packer() = default;  // NOLINT(*-member-init): clearing the buffer would cost more than most values do.
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;

  void tag(Tag tag) {
    reserve(1);
    *end_++ = static_cast<char>(tag);
  }
  void integer(std::int64_t value);
  void real(double value);
  void string(std::string_view text) {
    tag(Tag::string);
    key(text);
  }
  void key(std::string_view text) {
    reserve(max_varint_size + text.size());
    end_ = write_sized(end_, text);
  }
  void raw(std::string_view packed) {
    reserve(packed.size());
    end_ = write_raw(end_, packed);
  }

  std::size_t open(Tag container) {
    tag(container);
    tag(Tag::null);  // Room for a short length; `close` widens it if it must.
    return size();
  }
  void close(std::size_t opened);

  Json finish() const { return copy({begin_, size()}); }
  static Json copy(std::string_view packed);

  // A value whose size is known is written in place: `fill` gets its first byte, and must write them all.
  template <class Fill>
  static Json in_place(std::size_t size, const Fill& fill) {
    std::shared_ptr<char> bytes = allocate(size);
    fill(bytes.get());
    return Json(std::shared_ptr<const char>(std::move(bytes)));
  }
  // The same for a string or container, of which `fill` writes the payload.
  template <class Fill>
  static Json in_place(Tag tag, std::size_t payload_size, const Fill& fill) {
    return in_place(1 + varint_size(payload_size) + payload_size, [&](char* position) {
      *position = static_cast<char>(tag);
      fill(write_varint(position + 1, payload_size));
    });
  }

 private:
  static std::shared_ptr<char> allocate(std::size_t size);
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  void reserve(std::size_t more) {
    if (static_cast<std::size_t>(limit_ - end_) < more) [[unlikely]] {
      grow(more);
    }
  }
  void grow(std::size_t more);

  std::array<char, 4096> small_;
  std::string large_;
  char* begin_ = small_.data();
  char* end_ = begin_;
  char* limit_ = begin_ + small_.size();
};

}  // namespace reckon
