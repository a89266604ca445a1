#include "actors/common/template/literal.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_any(char character, std::string_view characters) { return characters.find(character) != npos; }

std::string_view without_sign(std::string_view number) {
  return !number.empty() && is_any(number[0], "+-") ? number.substr(1) : number;
}

// The base that "0x", "0o" or "0b" names, or zero.
int prefixed_base(std::string_view number) {
  number = without_sign(number);
  if (number.size() < 2 || number[0] != '0') return 0;
  return is_any(number[1], "xX") ? 16 : is_any(number[1], "oO") ? 8 : is_any(number[1], "bB") ? 2 : 0;
}

std::optional<std::uint64_t> read_digits(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (result.ec != std::errc() || result.ptr != digits.data() + digits.size()) return std::nullopt;
  return value;
}

// An underscore may stand between two digits, or between the base's prefix and a digit.
std::optional<std::string> without_underscores(std::string_view number) {
  const std::string_view digits = prefixed_base(number) == 16 ? "0123456789abcdefABCDEF" : "0123456789";
  std::string plain;
  for (std::size_t i = 0; i < number.size(); ++i) {
    if (number[i] != '_') {
      plain += number[i];
    } else if (i == 0 || i + 1 == number.size() || !is_any(number[i + 1], digits) ||
               !(is_any(number[i - 1], digits) || is_any(number[i - 1], "xXoObB"))) {
      return std::nullopt;
    }
  }
  return plain;
}

std::optional<double> read_real(const std::string& number) {
  const std::string_view digits = without_sign(number);
  if (digits.empty() || !is_any(digits[0], ".0123456789")) return std::nullopt;  // strtod knows "inf" and "nan".
  if (prefixed_base(number) == 16 && number.find_first_of("pP") == npos) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(number.c_str(), &end);
  if (end != number.c_str() + number.size() || std::isinf(value)) return std::nullopt;
  return value;
}

std::optional<Value> read_integer(std::string_view number) {
  const std::string_view digits = without_sign(number);
  const int base = prefixed_base(number);
  const auto magnitude =
      base != 0 ? read_digits(digits.substr(2), base) : read_digits(digits, digits.starts_with('0') ? 8 : 10);
  if (!magnitude) return std::nullopt;
  const bool negative = number[0] == '-';
  constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
  if (*magnitude <= largest + (negative ? 1 : 0)) {
    return Value(static_cast<std::int64_t>(negative ? 0 - *magnitude : *magnitude));
  }
  if (digits.size() != number.size()) return std::nullopt;
  return Value(static_cast<double>(*magnitude), oversized_type);
}

// "2" for 2i, or "1+2" for 1+2i.
std::optional<Value> read_complex(const std::string& parts) {
  std::size_t split = parts.find_first_of("+-", 1);
  if (split != npos && is_any(parts[split - 1], "eEpP")) split = parts.find_first_of("+-", split + 1);
  const auto real = split == npos ? 0.0 : read_real(parts.substr(0, split));
  const auto imaginary = read_real(split == npos ? parts : parts.substr(split));
  if (!real || !imaginary) return std::nullopt;
  return Value(std::complex<double>(*real, *imaginary));
}

struct Character {
  std::int64_t code = 0;
  bool is_byte = false;  // Written as \xFF or \377, which in a string is one byte rather than a code point.
};

std::optional<Character> take_numeric_escape(std::string_view& text, std::size_t digits, int base) {
  const auto code = text.size() < digits ? std::nullopt : read_digits(text.substr(0, digits), base);
  if (!code) return std::nullopt;
  text.remove_prefix(digits);
  const Character character{static_cast<std::int64_t>(*code), digits < 4};
  if (character.is_byte ? character.code > 0xFF : !is_code_point(character.code)) return std::nullopt;
  return character;
}

std::optional<Character> take_character(std::string_view& text, char mark) {
  if (!text.starts_with('\\')) return Character{take_rune(text).code};
  text.remove_prefix(1);  // The lexer has seen that something follows.
  const char letter = text[0];
  if (is_any(letter, "01234567")) return take_numeric_escape(text, 3, 8);
  text.remove_prefix(1);
  if (is_any(letter, "xuU")) return take_numeric_escape(text, letter == 'x' ? 2 : letter == 'u' ? 4 : 8, 16);
  if (letter == mark || letter == '\\') return Character{letter};
  const std::size_t control = std::string_view("abtnvfr").find(letter);
  if (control == npos) return std::nullopt;
  return Character{'\a' + static_cast<std::int64_t>(control)};
}

}  // namespace

std::optional<Value> read_number(std::string_view literal) {
  const std::optional<std::string> number = without_underscores(literal);
  if (!number) return std::nullopt;
  if (number->ends_with('i')) return read_complex(number->substr(0, number->size() - 1));
  if (number->find_first_of(prefixed_base(*number) == 16 ? ".pP" : ".eE") == npos) return read_integer(*number);
  const std::optional<double> real = read_real(*number);
  if (!real) return std::nullopt;
  return Value(*real);
}

std::optional<double> read_float(std::string_view literal) {
  const std::optional<std::string> number = without_underscores(literal);
  return number ? read_real(*number) : std::nullopt;
}

std::optional<Value> read_character(std::string_view literal) {
  std::string_view inside = literal.substr(1, literal.size() - 2);
  const auto character = inside.empty() ? std::nullopt : take_character(inside, '\'');
  if (!character || !inside.empty()) return std::nullopt;
  return Value(character->code);
}

std::optional<std::string> read_string(std::string_view literal) {
  std::string_view inside = literal.substr(1, literal.size() - 2);
  std::string text;
  if (literal[0] == '`') {
    text = inside;
    std::erase(text, '\r');
    return text;
  }
  while (!inside.empty()) {
    const auto character = take_character(inside, '"');
    if (!character) return std::nullopt;
    if (character->is_byte || character->code < 0x80) {
      text += static_cast<char>(character->code);
    } else {
      text += encode_rune(character->code);
    }
  }
  return text;
}

}  // namespace reckon::tmpl
