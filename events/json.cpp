#include "events/json.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "events/packing.hpp"

namespace reckon {
namespace {

constexpr std::array<char, 3> constants{static_cast<char>(Tag::null), static_cast<char>(Tag::no),
                                        static_cast<char>(Tag::yes)};

template <class Sequence>
Json pack_array(const Sequence& items) {
  std::size_t size = 0;
  for (const Json& item : items) size += item.bytes().size();
  return Packer::in_place(Tag::array, size, [&](char* position) {
    for (const Json& item : items) position = write_raw(position, item.bytes());
  });
}

// Takes pairs of a key and a packed value, in order.
template <class Sequence, class Bytes>
Json pack_object(const Sequence& members, const Bytes& bytes_of) {
  std::size_t size = 0;
  for (const auto& [key, value] : members) size += sized_size(key) + bytes_of(value).size();
  return Packer::in_place(Tag::object, size, [&](char* position) {
    for (const auto& [key, value] : members) position = write_raw(write_sized(position, key), bytes_of(value));
  });
}

// Where the member `key` starts in an object's payload, or where it would go; and its value, if it is there.
std::pair<const char*, const char*> locate(std::string_view payload, std::string_view key) {
  const char* position = payload.data();
  for (const char* end = position + payload.size(); position != end; position = skip_value(position)) {
    const char* start = position;
    const std::string_view name = read_sized(position);
    if (!is_key_before(name, key)) return {start, name == key ? position : nullptr};
  }
  return {position, nullptr};
}

}  // namespace

Json Json::from_bool(bool value) {
  return Json(std::shared_ptr<const char>(std::shared_ptr<const char>(), &constants[value ? 2 : 1]));
}

Json Json::from_integer(std::int64_t value) {
  Packer packer;
  packer.integer(value);
  return packer.finish();
}

Json::Json(double value) {
  Packer packer;
  packer.real(value);
  *this = packer.finish();
}

Json::Json(std::string_view text)
    : Json(Packer::in_place(Tag::string, text.size(), [&](char* position) { write_raw(position, text); })) {}

Json::Json(const Items& items) : Json(pack_array(items)) {}

Json::Json(const Members& members) : Json(pack_object(members, [](const Json& value) { return value.bytes(); })) {}

Json Json::object(std::initializer_list<Member> members) {
  using Packed = std::pair<std::string_view, std::string_view>;
  thread_local std::vector<Packed> reused;
  std::vector<Packed>& sorted = reused;
  sorted.clear();
  for (const auto& [key, value] : members) {
    if (value) sorted.emplace_back(key, value.bytes());
  }
  std::sort(sorted.begin(), sorted.end(),
            [](const Packed& a, const Packed& b) { return is_key_before(a.first, b.first); });
  return pack_object(sorted, [](std::string_view bytes) { return bytes; });
}

Json Json::array(std::initializer_list<Json> items) { return pack_array(items); }

Json::Type Json::type() const {
  static constexpr std::array types{Type::null, Type::boolean, Type::boolean, Type::integer,
                                    Type::real, Type::string,  Type::array,   Type::object};
  return tag_ ? types[static_cast<unsigned char>(*tag_)] : Type::null;
}

std::string_view Json::payload(Type wanted) const {
  if (type() != wanted) return {constants.data(), 0};
  const char* position = tag_.get() + 1;
  return read_sized(position);
}

std::string_view Json::str() const { return payload(Type::string); }

std::int64_t Json::integer(std::int64_t otherwise) const {
  if (type() != Type::integer) return otherwise;
  const char* position = tag_.get() + 1;
  const std::uint64_t zigzag = read_varint(position);
  return static_cast<std::int64_t>((zigzag & 1U) != 0 ? ~(zigzag >> 1U) : zigzag >> 1U);
}

double Json::real() const {
  if (type() != Type::real) return static_cast<double>(integer());
  double value = 0;
  std::memcpy(&value, tag_.get() + 1, sizeof value);
  return value;
}

bool Json::boolean(bool otherwise) const {
  return type() == Type::boolean ? static_cast<Tag>(*tag_) == Tag::yes : otherwise;
}

Json Json::operator[](std::string_view key) const {
  const char* value = find_member(tag_.get(), key);
  return value != nullptr ? part(value) : Json();
}

Json Json::at(std::size_t index) const {
  for (const Json& item : items()) {
    if (index-- == 0) return item;
  }
  return {};
}

Json Json::get(std::string_view dotted_path) const {
  const char* value = tag_.get();
  std::size_t start = 0;
  for (std::size_t end = 0; value != nullptr && end <= dotted_path.size(); ++end) {
    if (end < dotted_path.size() && dotted_path[end] != '.') continue;
    value = find_member(value, dotted_path.substr(start, end - start));
    start = end + 1;
  }
  return value != nullptr ? part(value) : Json();
}

Json Json::find(std::string_view key, std::string_view value) const {
  for (const Json& item : items()) {
    const char* member = find_member(item.tag_.get(), key);
    if (member == nullptr || static_cast<Tag>(*member) != Tag::string) continue;
    ++member;
    if (read_sized(member) == value) return item;
  }
  return {};
}

bool Json::contains(const Json& item) const {
  for (const Json& candidate : items()) {
    if (candidate == item) return true;
  }
  return false;
}

std::size_t Json::size() const {
  const bool keyed = is_object();
  const std::string_view elements = payload(keyed ? Type::object : Type::array);
  std::size_t count = 0;
  for (const char* position = elements.data(); position != elements.data() + elements.size(); ++count) {
    if (keyed) read_sized(position);
    position = skip_value(position);
  }
  return count;
}

bool Json::empty() const {
  const Type kind = type();
  return kind == Type::null || (kind >= Type::string && payload(kind).empty());
}

Json::Range<Json> Json::items() const { return {*this, payload(Type::array)}; }

Json::Range<Member> Json::members() const { return {*this, payload(Type::object)}; }

const char* Json::read(const char* position, Json& item) const {
  // The item before was a part too, and passes its share on: counting references costs more than all the rest.
  item.tag_ = item.tag_ ? std::shared_ptr<const char>(std::move(item.tag_), position) : part(position).tag_;
  return skip_value(position);
}

const char* Json::read(const char* position, Member& member) const {
  member.first = read_sized(position);
  return read(position, member.second);
}

Items Json::to_items() const {
  Items result;
  for (const Json& item : items()) result.push_back(item);
  return result;
}

Members Json::to_members() const {
  Members result;
  for (const auto& [key, value] : members()) result.emplace_hint(result.end(), key, value);
  return result;
}

Json Json::with(std::string_view key, const Json& value) const {
  const std::string_view old = payload(Type::object);
  const auto [start, found] = locate(old, key);
  if (found == nullptr && !value && is_object()) return *this;
  const std::string_view before(old.begin(), start);
  const std::string_view after(found != nullptr ? skip_value(found) : start, old.end());
  const std::size_t added = value ? sized_size(key) + value.bytes().size() : 0;
  return Packer::in_place(Tag::object, before.size() + added + after.size(), [&](char* position) {
    position = write_raw(position, before);
    if (value) position = write_raw(write_sized(position, key), value.bytes());
    write_raw(position, after);
  });
}

Json Json::with_path(std::string_view dotted_path, const Json& value) const {
  const std::size_t dot = dotted_path.find('.');
  if (dot == std::string_view::npos) return with(dotted_path, value);
  const std::string_view head = dotted_path.substr(0, dot);
  const Json inner = (*this)[head];
  if (!inner && !value) return *this;
  return with(head, inner.with_path(dotted_path.substr(dot + 1), value));
}

Json Json::detached() const { return is_null() ? Json() : Packer::copy(bytes()); }

std::string_view Json::bytes() const {
  if (!tag_) return {constants.data(), 1};
  return {tag_.get(), skip_value(tag_.get())};
}

std::uint64_t Json::hash() const {
  const std::string_view packed = bytes();
  return XXH3_64bits(packed.data(), packed.size());
}

}  // namespace reckon
