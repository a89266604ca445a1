#include "actors/common/template/escape.hpp"

#include <fmt/core.h>

#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl {

std::string escape_html(std::string_view text) {
  constexpr std::string_view special("\"'&<>\0", 6);
  constexpr std::string_view replacements[] = {"&#34;", "&#39;", "&amp;", "&lt;", "&gt;", "\uFFFD"};
  std::string escaped;
  for (const char character : text) {
    if (const std::size_t found = special.find(character); found != std::string_view::npos) {
      escaped += replacements[found];
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string escape_js(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const Rune rune = take_rune(text);
    const auto is_any = [&](std::string_view characters) { return characters.find(rune.bytes) != std::string::npos; };
    if (is_any("\\'\"")) escaped += '\\';
    if (is_any("<>&=") || (rune.code != 0x7F && !is_printable(rune))) {
      escaped += fmt::format("\\u{:04X}", static_cast<std::uint32_t>(rune.code));
    } else {
      escaped += rune.bytes;
    }
  }
  return escaped;
}

std::string escape_query(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (character == ' ') {
      escaped += '+';
    } else if (byte < 0x80 && (is_word_rune({byte}) || character == '-' || character == '.' || character == '~')) {
      escaped += character;
    } else {
      escaped += fmt::format("%{:02X}", byte);
    }
  }
  return escaped;
}

}  // namespace reckon::tmpl
