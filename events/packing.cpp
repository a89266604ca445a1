#include "events/packing.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace reckon {
namespace {

static_assert(std::endian::native == std::endian::little, "reals are packed little-endian");

// Records and effects wrap the deepest object that can be parsed, and must still read back.
constexpr int max_packed_depth = 2 * max_json_depth;

// One allocation of a fixed size, which is quicker to make and to free than an array's.
template <std::size_t size>
std::shared_ptr<char> block() {
  auto bytes = std::make_shared_for_overwrite<std::array<char, size>>();
  char* first = bytes->data();
  return {std::move(bytes), first};
}

// Walks untrusted bytes, so that every later read may trust them.
class Checker {
 public:
  explicit Checker(std::string_view bytes) : rest_(bytes) {}

  void whole_value() {
    value(0);
    if (!rest_.empty()) fail("bytes follow the value");
  }

 private:
  [[noreturn]] static void fail(const char* cause) { throw JsonError(std::string("damaged packed value: ") + cause); }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) fail("it ends early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::uint64_t varint() {
    const std::string_view bytes = rest_;
    std::size_t size = 1;
    for (; static_cast<unsigned char>(take(1)[0]) >= 0x80; ++size) {
      if (size == max_varint_size) fail("a number is too long");
    }
    // Equal values must have equal bytes, so a number has no leading zeros, and no bits beyond 64.
    if (size > 1 && bytes[size - 1] == 0) fail("a number is padded");
    if (size == max_varint_size && bytes[size - 1] > 1) fail("a number is too long");
    const char* start = bytes.data();
    return read_varint(start);
  }

  void value(int depth) {
    if (depth > max_packed_depth) fail("it is nested too deeply");
    const auto tag = static_cast<Tag>(take(1)[0]);
    if (tag < Tag::null || tag > Tag::object) fail("unknown tag");
    if (tag == Tag::integer) varint();
    if (tag == Tag::real) take(sizeof(double));
    if (tag == Tag::string) take(varint());
    if (tag < Tag::array) return;
    Checker inner(take(varint()));
    for (std::string_view previous; !inner.rest_.empty(); inner.value(depth + 1)) {
      if (tag == Tag::array) continue;
      const std::string_view key = inner.take(inner.varint());
      if (previous.data() != nullptr && key <= previous) fail("keys are out of order");
      previous = key;
    }
  }

  std::string_view rest_;
};

}  // namespace

std::shared_ptr<char> Packer::allocate(std::size_t size) {
  // With the count of references, these fill one, two and four cache lines.
  if (size <= 48) return block<48>();
  if (size <= 112) return block<112>();
  if (size <= 240) return block<240>();
  auto bytes = std::make_shared_for_overwrite<char[]>(size);  // NOLINT(*-avoid-c-arrays)
  char* first = bytes.get();
  return {std::move(bytes), first};
}

void Packer::grow(std::size_t more) {
  const std::size_t used = size();
  std::string larger(2 * (used + more), '\0');
  std::copy(begin_, end_, larger.data());
  large_ = std::move(larger);
  begin_ = large_.data();
  end_ = begin_ + used;
  limit_ = begin_ + large_.size();
}

void Packer::integer(std::int64_t value) {
  tag(Tag::integer);
  reserve(max_varint_size);
  const std::uint64_t doubled = static_cast<std::uint64_t>(value) << 1U;
  end_ = write_varint(end_, value < 0 ? ~doubled : doubled);
}

void Packer::real(double value) {
  tag(Tag::real);
  const auto bytes = std::bit_cast<std::array<char, sizeof(double)>>(value);
  raw({bytes.data(), bytes.size()});
}

void Packer::close(std::size_t opened) {
  const std::size_t length = size() - opened;
  if (length >= 0x80) {
    const std::size_t wider = (std::bit_width(length) - 1) / 7;
    reserve(wider);
    std::memmove(begin_ + opened + wider, begin_ + opened, length);
    end_ += wider;
  }
  write_varint(begin_ + opened - 1, length);
}

Json Packer::copy(std::string_view packed) {
  return in_place(packed.size(), [&](char* position) { write_raw(position, packed); });
}

Json Json::from_bytes(std::string_view bytes) {
  Checker(bytes).whole_value();
  return Packer::copy(bytes);
}

}  // namespace reckon
