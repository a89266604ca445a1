#include "events/label_syntax.hpp"

#include <algorithm>

namespace reckon {
namespace {

constexpr std::size_t max_label_size = 63;
constexpr std::size_t max_subdomain_size = 253;

bool is_lower_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }
bool is_letter_or_digit(char c) { return is_lower_or_digit(c) || (c >= 'A' && c <= 'Z'); }

// Not empty, and made of `plain` characters with `joiners` only between them.
bool is_word(std::string_view text, bool (*plain)(char), std::string_view joiners) {
  return !text.empty() && plain(text.front()) && plain(text.back()) &&
         std::all_of(text.begin(), text.end(),
                     [&](char c) { return plain(c) || joiners.find(c) != std::string_view::npos; });
}

}  // namespace

bool is_dns_label(std::string_view text) {
  return text.size() <= max_label_size && is_word(text, is_lower_or_digit, "-");
}

bool is_dns_subdomain(std::string_view text) {
  if (text.size() > max_subdomain_size) return false;
  while (true) {
    const std::size_t dot = text.find('.');
    if (!is_word(text.substr(0, dot), is_lower_or_digit, "-")) return false;
    if (dot == std::string_view::npos) return true;
    text.remove_prefix(dot + 1);
  }
}

bool is_label_key(std::string_view text) {
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    if (!is_dns_subdomain(text.substr(0, slash))) return false;
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && is_label_value(text);
}

bool is_label_value(std::string_view text) {
  return text.empty() || (text.size() <= max_label_size && is_word(text, is_letter_or_digit, "-_."));
}

}  // namespace reckon
