#pragma once

#include <compare>
#include <functional>
#include <string>
#include <string_view>

namespace reckon {

// Names an object or its actor: "Kind/namespace/name", or "Kind/name" for one with no namespace.
class Key {
 public:
  Key() = default;
  explicit Key(std::string_view text) : text_(text) {}
  Key(std::string_view kind, std::string_view ns, std::string_view name);

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  std::string_view kind() const { return std::string_view(text_).substr(0, text_.find('/')); }
  std::string_view ns() const;
  std::string_view name() const { return std::string_view(text_).substr(text_.rfind('/') + 1); }

  auto operator<=>(const Key&) const = default;

 private:
  std::string text_;
};

}  // namespace reckon

template <>
struct std::hash<reckon::Key> {
  std::size_t operator()(const reckon::Key& key) const noexcept { return std::hash<std::string>()(key.text()); }
};
