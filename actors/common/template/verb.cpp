#include "actors/common/template/verb.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl {
namespace {

constexpr auto npos = std::string::npos;

bool is_any(const Verb& verb, std::string_view letters) {
  return verb.letter < 0x80 && letters.find(static_cast<char>(verb.letter)) != npos;
}

std::string upper(std::string text) {
  for (char& character : text) {
    if (character >= 'a' && character <= 'z') character = static_cast<char>(character - 'a' + 'A');
  }
  return text;
}

std::string zero_filled(std::string digits, std::size_t size) {
  if (digits.size() < size) digits.insert(0, size - digits.size(), '0');
  return digits;
}

std::string pad_with_spaces(std::string text, Verb verb) {
  verb.zero = false;
  return pad(std::move(text), verb);
}

std::string sign(bool negative, const Verb& verb) { return negative ? "-" : verb.plus ? "+" : verb.space ? " " : ""; }

// How many characters the `0` flag asks for after a sign.
std::size_t filled_size(const std::string& sign, const Verb& verb) {
  return verb.zero && !verb.minus && verb.width > sign.size() ? verb.width - sign.size() : 0;
}

template <class... Number>
std::string to_text(std::size_t room, Number... number_and_format) {
  std::string text(room, '\0');
  const char* end = std::to_chars(text.data(), text.data() + text.size(), number_and_format...).ptr;
  text.resize(static_cast<std::size_t>(end - text.data()));
  return text;
}

std::string format_digits(std::int64_t number, const Verb& verb) {
  if (number == 0 && verb.precision == 0U) return pad_with_spaces("", verb);
  const int base = is_any(verb, "b") ? 2 : is_any(verb, "oO") ? 8 : is_any(verb, "xX") ? 16 : 10;
  const auto bits = static_cast<std::uint64_t>(number);
  const std::string lead = sign(number < 0, verb);
  std::string digits =
      zero_filled(to_text(64, number < 0 ? 0 - bits : bits, base), verb.precision.value_or(filled_size(lead, verb)));
  if (verb.sharp) digits.insert(0, base == 2 ? "0b" : base == 16 ? "0x" : base == 8 && digits[0] != '0' ? "0" : "");
  if (verb.letter == 'O') digits.insert(0, "0o");
  return pad_with_spaces(lead + (verb.letter == 'X' ? upper(digits) : digits), verb);
}

std::string format_code_point(std::int64_t number, const Verb& verb) {
  const std::string digits = upper(to_text(16, static_cast<std::uint64_t>(number), 16));
  std::string text = "U+" + zero_filled(digits, std::max<std::size_t>(4, verb.precision.value_or(0)));
  const std::string character = encode_rune(number);
  if (verb.sharp && is_code_point(number) && is_printable({static_cast<char32_t>(number), character})) {
    text += " '" + character + "'";
  }
  return pad_with_spaces(text, verb);
}

std::optional<std::string> format_integer(const Value& value, Verb verb) {
  if (verb.go_syntax && value.type().name.starts_with("uint")) {
    verb.letter = 'x';
    verb.sharp = true;
  }
  if (is_any(verb, "vdboOxX")) return format_digits(value.integer(), verb);
  if (verb.letter == 'c') return pad(encode_rune(value.integer()), verb);
  if (verb.letter == 'q') return pad(quote(encode_rune(value.integer()), '\'', verb.plus), verb);
  if (verb.letter == 'U') return format_code_point(value.integer(), verb);
  return std::nullopt;
}

std::string decimal_float(double magnitude, std::chars_format format, std::size_t precision) {
  constexpr std::size_t room = 320;  // The largest double has 309 digits.
  return to_text(room + precision, magnitude, format, static_cast<int>(precision));
}

// The fewest digits that read back as the same number.
std::string shortest_float(double magnitude) {
  const bool fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e6);
  return to_text(32, magnitude, fixed ? std::chars_format::fixed : std::chars_format::scientific);
}

std::string binary_float(double magnitude) {
  const auto bits = std::bit_cast<std::uint64_t>(magnitude);
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52U;
  const auto exponent = static_cast<int>(bits >> 52U);
  return fmt::format("{}p{:+}", bits % hidden_bit + (exponent == 0 ? 0 : hidden_bit), std::max(exponent, 1) - 1075);
}

// Unlike C, Go always starts with "0x1" and gives the exponent two digits.
std::string hexadecimal_float(double magnitude, std::optional<std::size_t> precision) {
  int exponent = 0;
  const double mantissa = 2 * std::frexp(magnitude, &exponent);
  std::string digits = precision ? decimal_float(mantissa, std::chars_format::hex, *precision)
                                 : to_text(32, mantissa, std::chars_format::hex);
  digits.erase(digits.find('p'));
  if (digits[0] == '1') --exponent;
  if (digits[0] == '2') digits[0] = '1';
  return fmt::format("0x{}p{:+03}", digits, exponent);
}

std::string float_digits(double magnitude, const Verb& verb) {
  if (is_any(verb, "b")) return binary_float(magnitude);
  if (is_any(verb, "xX")) return hexadecimal_float(magnitude, verb.precision);
  if (is_any(verb, "eE")) return decimal_float(magnitude, std::chars_format::scientific, verb.precision.value_or(6));
  if (is_any(verb, "fF")) return decimal_float(magnitude, std::chars_format::fixed, verb.precision.value_or(6));
  if (!verb.precision) return shortest_float(magnitude);
  constexpr std::size_t max_significant_digits = 767;  // No double has more, so a greater precision is wasted work.
  return decimal_float(magnitude, std::chars_format::general, std::min(*verb.precision, max_significant_digits));
}

// The `#` flag: always a point, and for some verbs the trailing zeros.
void keep_point(std::string& digits, const Verb& verb) {
  const std::size_t end = std::min(digits.find(is_any(verb, "xX") ? 'p' : 'e'), digits.size());
  const std::string_view mantissa = std::string_view(digits).substr(0, end);
  const std::string_view significant = mantissa.substr(std::min(mantissa.find_first_not_of("0."), end));
  const std::size_t present = mantissa == "0" ? 1 : significant.size() - (significant.find('.') == npos ? 0 : 1);
  const std::size_t wanted = is_any(verb, "vgGx") ? verb.precision.value_or(6) : 0;
  const std::string point = mantissa.find('.') == npos ? "." : "";
  digits.insert(end, point + std::string(wanted - std::min(wanted, present), '0'));
}

std::string format_real(double number, const Verb& verb) {
  if (std::isnan(number)) return pad_with_spaces(sign(false, verb) + "NaN", verb);
  const std::string lead = sign(std::signbit(number), verb);
  if (std::isinf(number)) return pad_with_spaces((lead.empty() ? "+" : lead) + "Inf", verb);
  std::string digits = float_digits(std::fabs(number), verb);
  if (verb.sharp && verb.letter != 'b') keep_point(digits, verb);
  if (is_any(verb, "EGX")) digits = upper(digits);
  return pad(lead + zero_filled(digits, filled_size(lead, verb)), verb);
}

std::string format_complex(std::complex<double> number, Verb verb) {
  const std::string real = format_real(number.real(), verb);
  verb.plus = true;
  return "(" + real + format_real(number.imag(), verb) + "i)";
}

std::string_view truncated(std::string_view text, const Verb& verb) {
  if (!verb.precision) return text;
  std::string_view rest = text;
  for (std::size_t count = 0; count < *verb.precision && !rest.empty(); ++count) take_rune(rest);
  return text.substr(0, text.size() - rest.size());
}

bool suits_backquotes(std::string_view text) {
  while (!text.empty()) {
    const Rune rune = take_rune(text);
    const bool control = (rune.code < ' ' && rune.code != '\t') || rune.code == 0x7F;
    if (control || rune.broken() || rune.code == '`' || rune.code == 0xFEFF) return false;
  }
  return true;
}

std::string format_bytes(std::string_view text, const Verb& verb) {
  std::string digits;
  for (const char byte : text.substr(0, verb.precision.value_or(npos))) {
    if (verb.space && !digits.empty()) digits += ' ';
    if (verb.sharp && (verb.space || digits.empty())) digits += "0x";
    digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return pad(verb.letter == 'X' ? upper(digits) : digits, verb);
}

std::optional<std::string> format_string(std::string_view text, const Verb& verb) {
  if (verb.letter == 'q' || verb.go_syntax) {
    text = truncated(text, verb);
    return pad(verb.sharp && suits_backquotes(text) ? fmt::format("`{}`", text) : quote(text, '"', verb.plus), verb);
  }
  if (is_any(verb, "vs")) return format_text(text, verb);
  if (is_any(verb, "xX")) return format_bytes(text, verb);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> format_scalar(const Value& value, const Verb& verb) {
  if (value.kind() == Kind::string) return format_string(value.string(), verb);
  if (value.kind() == Kind::integer) return format_integer(value, verb);
  if (value.kind() == Kind::boolean && is_any(verb, "vt")) return pad(value.boolean() ? "true" : "false", verb);
  if (!is_any(verb, "vbeEfFgGxX")) return std::nullopt;
  if (value.kind() == Kind::real) return format_real(value.real(), verb);
  if (value.kind() == Kind::complex) return format_complex(value.complex(), verb);
  return std::nullopt;
}

std::string format_text(std::string_view text, const Verb& verb) {
  return pad(std::string(truncated(text, verb)), verb);
}

std::string pad(std::string text, const Verb& verb) {
  if (verb.width == 0) return text;
  const std::size_t missing = verb.width - std::min(verb.width, count_runes(text));
  text.insert(verb.minus ? text.size() : 0, missing, verb.zero && !verb.minus ? '0' : ' ');
  return text;
}

}  // namespace reckon::tmpl
