// The byte layout of a packed Json, for the files of this folder that read or write it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon {

// A value's first byte. Strings and containers go on with a varint length and that many bytes.
enum class Tag : char { null, no, yes, integer, real, string, array, object };

inline std::uint64_t read_varint(const char*& position) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*position++);
    value |= static_cast<std::uint64_t>(byte & 0x7FU) << shift;
    if (byte < 0x80) return value;
  }
}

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

// Writes one value, front to back, in a buffer that the thread reuses. The caller gives keys in order.
// Packers on one thread may nest, but an outer one must not write until the inner one is gone.
class Packer {
 public:
  Packer();
  ~Packer() { bytes_.resize(start_); }
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;

  void tag(Tag tag) { bytes_.push_back(static_cast<char>(tag)); }
  void integer(std::int64_t value);
  void real(double value);
  void string(std::string_view text);
  void key(std::string_view text);
  void raw(std::string_view packed) { bytes_.append(packed); }

  std::size_t open(Tag container);
  void close(std::size_t opened);

  Json finish() const { return copy(std::string_view(bytes_).substr(start_)); }
  static Json copy(std::string_view packed);

 private:
  std::string& bytes_;
  std::size_t start_;
};

}  // namespace reckon
