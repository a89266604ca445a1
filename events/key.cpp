#include "events/key.hpp"

namespace reckon {

Key::Key(std::string_view kind, std::string_view ns, std::string_view name) {
  text_.reserve(kind.size() + ns.size() + name.size() + 2);
  text_.append(kind) += '/';
  if (!ns.empty()) text_.append(ns) += '/';
  text_.append(name);
}

std::string_view Key::ns() const {
  const std::size_t first = text_.find('/');
  const std::size_t last = text_.rfind('/');
  return first == last ? std::string_view() : std::string_view(text_).substr(first + 1, last - first - 1);
}

}  // namespace reckon
