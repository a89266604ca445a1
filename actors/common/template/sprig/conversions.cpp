// Conversions between numbers, strings and lists of strings.
#include <algorithm>
#include <charconv>
#include <limits>

#include "actors/common/template/literal.hpp"
#include "actors/common/template/sprig/family.hpp"
#include "events/text.hpp"

namespace reckon::tmpl::sprig {
namespace {

using Integers = std::numeric_limits<std::int64_t>;

// Go's syntax for an integer, where a fraction of zeros may follow.
std::int64_t spelled_integer(std::string_view text) {
  const std::size_t point = text.find_last_not_of('0');
  if (point != npos && point + 1 < text.size() && text[point] == '.') text = text.substr(0, point);
  const std::optional<Value> number = read_number(text);
  return number && number->kind() == Kind::integer ? number->integer() : 0;
}

double spelled_real(std::string_view text) {
  if (const std::optional<double> number = read_float(text)) return *number;
  std::string word = reckon::text::lowered(text);
  if (word == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (text.starts_with('+') || text.starts_with('-')) word.erase(0, 1);
  if (word != "inf" && word != "infinity") return 0;
  return (text[0] == '-' ? -1 : 1) * std::numeric_limits<double>::infinity();
}

// A number that is too large gives the nearest that there is.
Value decimal_integer(Arguments arguments) {
  const std::string& text = arguments[0].string();
  if (const std::optional<std::int64_t> number = parse_integer(text, 10)) return Value(*number);
  const std::size_t start = text.starts_with('+') || text.starts_with('-') ? 1 : 0;
  if (text.size() == start || text.find_first_not_of("0123456789", start) != npos) return Value(std::int64_t{0});
  return Value(text[0] == '-' ? Integers::min() : Integers::max());
}

Value strings(Arguments arguments) {
  if (arguments[0].type().name == string_list_type.name) return arguments[0];
  const std::vector<std::string> texts = to_texts(arguments[0]);
  return text_list({texts.begin(), texts.end()});
}

}  // namespace

std::int64_t to_integer(const Value& value) {
  switch (value.kind()) {
    case Kind::boolean:
      return value.boolean() ? 1 : 0;
    case Kind::integer:
      return value.integer();
    case Kind::real:  // Out of range, this is what Go gives on amd64.
      return value.real() >= -0x1p63 && value.real() < 0x1p63 ? static_cast<std::int64_t>(value.real())
                                                              : Integers::min();
    case Kind::string:
      return spelled_integer(value.string());
    default:
      return 0;
  }
}

double to_real(const Value& value) {
  if (value.kind() == Kind::real) return value.real();
  return value.kind() == Kind::string ? spelled_real(value.string()) : static_cast<double>(to_integer(value));
}

std::optional<std::int64_t> parse_integer(std::string_view text, int base) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string to_text(const Value& value) {
  std::string text = value.kind() == Kind::string ? value.string() : sprint({&value, 1});
  spend(1);
  spend_bytes(text.size());
  return text;
}

std::vector<std::string> to_texts(const Value& value) {
  const Arguments items = value.kind() == Kind::list ? Arguments(value.list()) : Arguments(&value, 1);
  spend_bytes(items.size());
  std::vector<std::string> texts;
  for (const Value& item : items) {
    if (!item.is_nothing()) texts.push_back(to_text(item));
  }
  return texts;
}

Value text_value(std::string_view text) { return Value(std::string(text)); }

Value text_list(const std::vector<std::string_view>& texts) {
  List items;
  items.reserve(texts.size());
  for (const std::string_view text : texts) items.push_back(text_value(text));
  return Value(std::move(items), string_list_type);
}

Value stored(const Value& value) { return value.kind() == Kind::missing ? Value::nil() : value; }

void add_conversions(Table& table) {
  table.add("atoi", {string_type}, decimal_integer);
  table.add("int", {any_type}, [](Arguments a) { return Value(to_integer(a[0])); });
  table.add("int64", {any_type}, [](Arguments a) { return Value(to_integer(a[0]), int64_type); });
  table.add("float64", {any_type}, [](Arguments a) { return Value(to_real(a[0])); });
  table.add("toDecimal", {any_type},
            [](Arguments a) { return Value(parse_integer(to_text(a[0]), 8).value_or(0), int64_type); });
  table.add("toString", {any_type}, [](Arguments a) { return Value(to_text(a[0])); });
  table.add("toStrings", {any_type}, strings);
}

}  // namespace reckon::tmpl::sprig
