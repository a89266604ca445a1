#include "events/yaml_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace reckon {
namespace {

constexpr std::size_t max_implicit_key_bytes = 1000;  // YAML allows 1024 characters before the colon.

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool is_keyword(std::string_view text) {
  constexpr std::array<std::string_view, 9> keywords{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  return std::any_of(keywords.begin(), keywords.end(), [&](std::string_view keyword) {
    return std::equal(text.begin(), text.end(), keyword.begin(), keyword.end(),
                      [](char a, char b) { return (a | 0x20) == b; });
  });
}

// Errs towards quoting: whatever starts with a digit or a sign might be a number or a date.
bool is_plain(std::string_view text) {
  if (text.empty() || !(is_letter(text[0]) || text[0] == '/') || text.back() == ':' || is_keyword(text)) return false;
  return std::all_of(text.begin(), text.end(), [](char c) {
    return is_letter(c) || std::string_view("0123456789-_./:@=+").find(c) != std::string_view::npos;
  });
}

// JSON's quoting is YAML's, but for some characters that YAML forbids or takes for line breaks. The rest of U+0080 and
// above stays as it is.
std::string double_quoted(std::string_view text) {
  const std::string json = Json(text).dump();
  std::string out;
  for (std::size_t at = 0; at < json.size();) {
    const auto lead = static_cast<unsigned char>(json[at]);
    const std::size_t length = 1U + (lead >= 0xC0 ? 1 : 0) + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
    unsigned code = length == 1 ? lead : lead & (0x7FU >> length);
    for (std::size_t i = 1; i < length; ++i) code = code << 6U | (static_cast<unsigned char>(json[at + i]) & 0x3FU);
    const bool special = (code >= 0x7F && code <= 0x9F) || code == 0x2028 || code == 0x2029 || code == 0xFEFF ||
                         code == 0xFFFE || code == 0xFFFF;
    if (special) {
      out += fmt::format("\\u{:04x}", code);
    } else {
      out.append(json, at, length);
    }
    at += length;
  }
  return out;
}

std::string string_scalar(std::string_view text) { return is_plain(text) ? std::string(text) : double_quoted(text); }

std::string scalar(const Json& value) {
  if (value.is_string()) return string_scalar(value.str());
  std::string text = value.dump();
  // YAML 1.1 takes "1e+30" for a string.
  const std::size_t exponent = value.type() == Json::Type::real ? text.find('e') : std::string::npos;
  if (exponent != std::string::npos && text.find('.') == std::string::npos) text.insert(exponent, ".0");
  return text;
}

bool is_block(const Json& value) { return (value.is_array() || value.is_object()) && !value.empty(); }

// Starts where `out` ends, which is in the column `indent`.
void write(std::string& out, const Json& value, std::size_t indent) {
  if (!is_block(value)) {
    (out += scalar(value)) += '\n';
    return;
  }
  const auto start_line = [&] { out.append(out.ends_with('\n') ? indent : 0, ' '); };
  for (const Json& item : value.items()) {
    start_line();
    write(out += "- ", item, indent + 2);
  }
  for (const auto& [key, member] : value.members()) {
    const std::string name = string_scalar(key);
    start_line();
    out += name.size() > max_implicit_key_bytes ? fmt::format("? {}\n{}", name, std::string(indent, ' ')) : name;
    write(out += is_block(member) ? ":\n" : ": ", member, member.is_array() ? indent : indent + 2);
  }
}

}  // namespace

std::string to_yaml(const Json& value) {
  std::string out;
  write(out, value, 0);
  return out;
}

}  // namespace reckon
