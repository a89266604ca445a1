// Splits a template into text and the words of its actions. Comments and trimmed white space end here.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace reckon::tmpl {

struct Token {
  enum class Type : std::uint8_t {
    text,
    open,   // {{
    close,  // }}
    word,   // A keyword or a function's name.
    field,  // .name
    variable,
    dot,
    number,
    character,
    string,
    symbol,  // One of ( ) | , = :=
    end,     // Of the source.
  };

  Type type = Type::end;
  bool spaced = false;  // White space comes before it: `.a .b` is two operands, and `.a.b` is one.
  int line = 1;
  std::string_view text;  // As written, quotes included.
};

// The tokens point into `source`, and the last is `end`. Throws TemplateError.
std::vector<Token> tokenize(std::string_view source);

}  // namespace reckon::tmpl
