// An immutable JSON value, held as shared, packed bytes.
//
// A value is read in place, with no parsing and no allocation, and is built by concatenation. The packing is
// canonical (keys are sorted), so equal values have equal bytes and equal hashes. The journal stores these bytes as
// they are; docs/journal.md has the layout.
//
// Reading never fails: a missing member, a wrong index or a wrong type gives null, zero or an empty string.
// Values may be shared between threads. A part keeps its whole alive; `detached` copies it out.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace reckon {

class Json;
using Items = std::vector<Json>;
using Members = std::map<std::string, Json, std::less<>>;
using Member = std::pair<std::string_view, Json>;

// Text that is not JSON, or bytes that are not a packed value.
struct JsonError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr int max_json_depth = 256;

class Json {
 public:
  enum class Type : std::uint8_t { null, boolean, integer, real, string, array, object };
  template <class Element>
  class Range;

  Json() = default;
  Json(std::nullptr_t) {}
  template <std::same_as<bool> Bool>
  Json(Bool value) : Json(from_bool(value)) {}
  template <std::integral Integer>
  requires(!std::same_as<Integer, bool>) Json(Integer value) : Json(from_integer(static_cast<std::int64_t>(value))) {}
  Json(double value);
  Json(std::string_view text);
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const Items& items);
  Json(const Members& members);  // Keeps null members, which a merge patch needs.

  // Leaves out null members, so that an optional field is written as `{"name", source["name"]}`.
  static Json object(std::initializer_list<Member> members = {});
  static Json array(std::initializer_list<Json> items = {});

  Type type() const;
  bool is_null() const { return type() == Type::null; }
  bool is_string() const { return type() == Type::string; }
  bool is_array() const { return type() == Type::array; }
  bool is_object() const { return type() == Type::object; }
  explicit operator bool() const { return !is_null(); }  // True for `false` too: it asks for presence.

  // The view lasts as long as this value, or any value that it is part of.
  std::string_view str() const;
  std::string string() const { return std::string(str()); }
  std::int64_t integer(std::int64_t otherwise = 0) const;
  double real() const;
  bool boolean(bool otherwise = false) const;

  Json operator[](std::string_view key) const;
  Json at(std::size_t index) const;
  Json get(std::string_view dotted_path) const;  // get("spec.template") is ["spec"]["template"].
  // The first item of an array whose member `key` is the string `value`.
  Json find(std::string_view key, std::string_view value) const;
  bool contains(const Json& item) const;

  std::size_t size() const;  // Items or members, counted in linear time.
  bool empty() const;        // Null, "", [] or {}.
  Range<Json> items() const;
  Range<Member> members() const;  // In the byte order of their keys.
  Items to_items() const;
  Members to_members() const;

  // A copy with one member set, or removed if `value` is null. Anything but an object counts as an empty one.
  Json with(std::string_view key, const Json& value) const;
  Json with_path(std::string_view dotted_path, const Json& value) const;
  Json or_else(const Json& fallback) const { return is_null() ? fallback : *this; }
  Json unless_empty() const { return empty() ? Json() : *this; }
  Json detached() const;

  std::string dump() const;  // Compact JSON text. Bytes that are not UTF-8 become U+FFFD.
  std::string_view bytes() const;
  static Json from_bytes(std::string_view bytes);  // Checks them whole; throws JsonError.
  std::uint64_t hash() const;                      // The same on every machine and in every release.

  friend bool operator==(const Json& a, const Json& b) { return a.bytes() == b.bytes(); }

 private:
  friend class Packer;
  explicit Json(std::shared_ptr<const char> tag) : tag_(std::move(tag)) {}
  static Json from_bool(bool value);
  static Json from_integer(std::int64_t value);
  Json part(const char* tag) const { return Json(std::shared_ptr<const char>(tag_, tag)); }
  std::string_view payload(Type wanted) const;
  // Reads the element at `position`, and returns the position of the next.
  const char* read(const char* position, Json& item) const;
  const char* read(const char* position, Member& member) const;

  std::shared_ptr<const char> tag_;  // The value's first byte; empty for null.
};

// Keeps its container alive, so it is safe to loop over a temporary.
template <class Element>
class Json::Range {
 public:
  class Iterator {
   public:
    Iterator(const Json* container, const char* position, const char* end)
        : container_(container), next_(position), end_(end) {
      ++*this;
    }
    const Element& operator*() const { return element_; }
    Iterator& operator++() {
      done_ = next_ == end_;
      if (!done_) next_ = container_->read(next_, element_);
      return *this;
    }
    bool operator==(std::nullptr_t) const { return done_; }

   private:
    const Json* container_;
    const char* next_;
    const char* end_;
    Element element_;
    bool done_ = false;
  };

  Range(Json container, std::string_view payload) : container_(std::move(container)), payload_(payload) {}
  Iterator begin() const { return {&container_, payload_.data(), payload_.data() + payload_.size()}; }
  std::nullptr_t end() const { return nullptr; }

 private:
  Json container_;
  std::string_view payload_;
};

// Parses JSON text, or throws JsonError. Of repeated keys the last counts.
//
// A `shape` says what to keep, and the rest is never packed. `true` keeps a whole value. An object keeps the members
// that it names, each by its own shape, and applies to each item of an array; there, "*" stands for every other
// member and `false` drops one.
Json parse_json(std::string_view text, const Json& shape = true);

}  // namespace reckon
