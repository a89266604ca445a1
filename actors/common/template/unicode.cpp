#include "actors/common/template/unicode.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace reckon::tmpl {
namespace {

// RE2 is here for its tables of Unicode's categories, which ASCII never needs.
bool in_class(const Rune& rune, const RE2& character_class) {
  return RE2::FullMatch(re2::StringPiece(rune.bytes.data(), rune.bytes.size()), character_class);
}

std::size_t encoded_size(char32_t code) { return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4; }

std::string escape(const Rune& rune) {
  constexpr std::string_view controls = "abtnvfr";  // U+0007 to U+000D.
  if (rune.code >= '\a' && rune.code <= '\r') return {'\\', controls[rune.code - '\a']};
  if (rune.bytes.size() == 1) return fmt::format("\\x{:02x}", static_cast<unsigned char>(rune.bytes[0]));
  const auto code = static_cast<std::uint32_t>(rune.code);
  return code < 0x10000 ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
}

}  // namespace

Rune take_rune(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  char32_t code = size == 1 ? lead : lead & (0xFFU >> size);
  bool valid = size <= text.size();
  for (std::size_t i = 1; valid && i < size; ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    valid = (byte & 0xC0U) == 0x80;
    code = code << 6U | (byte & 0x3FU);
  }
  valid = valid && is_code_point(code) && encoded_size(code) == size;
  const Rune rune{valid ? code : replacement_character, text.substr(0, valid ? size : 1)};
  text.remove_prefix(rune.bytes.size());
  return rune;
}

std::size_t count_runes(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) take_rune(text);
  return count;
}

bool is_code_point(std::int64_t number) {
  return number >= 0 && number <= 0x10FFFF && (number < 0xD800 || number > 0xDFFF);
}

std::string encode_rune(std::int64_t number) {
  char32_t code = is_code_point(number) ? static_cast<char32_t>(number) : replacement_character;
  std::string bytes(encoded_size(code), '\0');
  for (std::size_t i = bytes.size() - 1; i > 0; --i, code >>= 6U) bytes[i] = static_cast<char>(0x80U | (code & 0x3FU));
  bytes[0] = static_cast<char>(bytes.size() == 1 ? code : (0xFF00U >> bytes.size()) | code);
  return bytes;
}

bool is_word_rune(const Rune& rune) {
  const char32_t code = rune.code;
  if (code < 0x80) {
    return code == '_' || (code >= '0' && code <= '9') || (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
  }
  static const RE2 letter_or_digit(R"([\pL\p{Nd}])");
  return !rune.broken() && in_class(rune, letter_or_digit);
}

bool is_printable(const Rune& rune) {
  if (rune.code < 0x80) return rune.code >= ' ' && rune.code != 0x7F;
  static const RE2 graphic(R"([\pL\pM\pN\pP\pS])");
  return rune.code == replacement_character || in_class(rune, graphic);
}

std::string quote(std::string_view text, char mark, bool ascii_only) {
  std::string literal(1, mark);
  while (!text.empty()) {
    const Rune rune = take_rune(text);
    if (rune.bytes[0] == mark || rune.code == '\\') literal += '\\';
    if (rune.broken() || (ascii_only && rune.code >= 0x80) || !is_printable(rune)) {
      literal += escape(rune);
    } else {
      literal += rune.bytes;
    }
  }
  return literal + mark;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t max_bytes = 64;
  return text.size() <= max_bytes ? quote(text) : quote(text.substr(0, max_bytes)) + "...";
}

}  // namespace reckon::tmpl
