#include "events/packing.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace reckon {
namespace {

static_assert(std::endian::native == std::endian::little, "reals are packed little-endian");

constexpr std::size_t max_varint_size = 10;

class Varint {
 public:
  explicit Varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) bytes_[size_++] = static_cast<char>(value | 0x80U);
    bytes_[size_++] = static_cast<char>(value);
  }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, max_varint_size> bytes_{};
  std::size_t size_ = 0;
};

std::string& thread_buffer() {
  thread_local std::string buffer;
  return buffer;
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
    const char* start = rest_.data();
    for (std::size_t size = 1; static_cast<unsigned char>(take(1)[0]) >= 0x80; ++size) {
      if (size == max_varint_size) fail("a number is too long");
    }
    return read_varint(start);
  }

  void value(int depth) {
    if (depth > max_json_depth) fail("it is nested too deeply");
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

Packer::Packer() : bytes_(thread_buffer()), start_(bytes_.size()) {}

void Packer::integer(std::int64_t value) {
  tag(Tag::integer);
  const std::uint64_t doubled = static_cast<std::uint64_t>(value) << 1U;
  raw(Varint(value < 0 ? ~doubled : doubled).view());
}

void Packer::real(double value) {
  tag(Tag::real);
  const auto bytes = std::bit_cast<std::array<char, sizeof(double)>>(value);
  raw({bytes.data(), bytes.size()});
}

void Packer::string(std::string_view text) {
  tag(Tag::string);
  key(text);
}

void Packer::key(std::string_view text) {
  if (text.size() < 0x80) {
    bytes_.push_back(static_cast<char>(text.size()));
  } else {
    raw(Varint(text.size()).view());
  }
  raw(text);
}

std::size_t Packer::open(Tag container) {
  tag(container);
  bytes_.push_back(0);  // Room for a short length; `close` widens it if it must.
  return bytes_.size();
}

void Packer::close(std::size_t opened) {
  const std::size_t size = bytes_.size() - opened;
  if (size < 0x80) {
    bytes_[opened - 1] = static_cast<char>(size);
  } else {
    bytes_.replace(opened - 1, 1, Varint(size).view());
  }
}

Json Packer::copy(std::string_view packed) {
  auto buffer = std::make_shared_for_overwrite<char[]>(packed.size());
  char* first = buffer.get();
  std::memcpy(first, packed.data(), packed.size());
  return Json(std::shared_ptr<const char>(std::move(buffer), first));
}

Json Json::from_bytes(std::string_view bytes) {
  Checker(bytes).whole_value();
  return Packer::copy(bytes);
}

}  // namespace reckon
