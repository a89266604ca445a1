// UTF-8 as Go reads and quotes it: strings are bytes, and a byte that starts no valid character counts as one U+FFFD.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace reckon::tmpl {

inline constexpr char32_t replacement_character = 0xFFFD;

struct Rune {
  char32_t code = replacement_character;
  std::string_view bytes;

  bool broken() const { return code == replacement_character && bytes.size() == 1; }
};

Rune take_rune(std::string_view& text);  // Removes the first character of a text that is not empty.
std::size_t count_runes(std::string_view text);
bool is_code_point(std::int64_t number);
std::string encode_rune(std::int64_t number);  // U+FFFD for what is no code point.

bool is_word_rune(const Rune& rune);  // A letter, a decimal digit or an underscore.
bool is_printable(const Rune& rune);  // A letter, mark, number, punctuation mark, symbol or the ASCII space.

// A Go literal for `text`, between two `mark`s.
std::string quote(std::string_view text, char mark = '"', bool ascii_only = false);
// Part of a template, quoted and cut to a length that suits an error message.
std::string excerpt(std::string_view text);

}  // namespace reckon::tmpl
