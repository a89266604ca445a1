// Quantities, and the other scalars that objects spell as text: durations and times.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "events/quantity.hpp"
#include "events/time.hpp"
#include "tests/fuzz/target.hpp"

namespace reckon::fuzz {
namespace {

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
}

std::optional<long double> factor_of(const std::string& suffix) {
  static const std::map<std::string, long double> factors{
      {"n", 1e-9L},    {"u", 1e-6L},    {"m", 1e-3L},    {"", 1},        {"k", 1e3L},     {"M", 1e6L},
      {"G", 1e9L},     {"T", 1e12L},    {"P", 1e15L},    {"E", 1e18L},   {"Ki", 0x1p10L}, {"Mi", 0x1p20L},
      {"Gi", 0x1p30L}, {"Ti", 0x1p40L}, {"Pi", 0x1p50L}, {"Ei", 0x1p60L}};
  if (factors.contains(suffix)) return factors.at(suffix);
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const std::string_view digits = without_sign(std::string_view(suffix).substr(1));
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return std::strtold(("1" + suffix).c_str(), nullptr);
}

// A second reading of the grammar, in floating point. Nothing if the text is no quantity.
std::optional<long double> magnitude_of(std::string_view text) {
  text = without_sign(text);
  const std::string number(text.substr(0, text.find_first_not_of("0123456789.")));
  const auto factor = factor_of(std::string(text.substr(number.size())));
  if (!factor || number.empty() || number == "." || std::count(number.begin(), number.end(), '.') > 1) return {};
  return std::strtold(number.c_str(), nullptr) * *factor;
}

void check_quantity(std::string_view text) {
  const auto quantity = Quantity::parse(text);
  const auto magnitude = magnitude_of(text);
  require(Quantity::from_json(text) == quantity, "a JSON string reads as its text");
  if (!quantity) {
    const bool ordinary = magnitude && text.size() <= 20 && *magnitude > 1e-60L && *magnitude < 1e28L;
    return require(!ordinary, "a quantity within the limits is accepted");
  }
  require(magnitude.has_value(), "only quantities are accepted");
  const long double excess = std::abs(quantity->value()) - *magnitude;
  require(excess >= -*magnitude * 1e-14L && excess <= 1.001e-9L + *magnitude * 1e-14L,
          "a quantity has its value, rounded up to a billionth");
  const std::string bare(without_sign(text));
  require(Quantity::parse((text.starts_with('-') ? "-0" : "+0") + bare) == quantity, "a leading zero changes nothing");
  require(Quantity::parse("-" + bare) <= Quantity::parse(bare), "negative quantities come first");
}

void check_duration(std::string_view text) {
  const auto duration = parse_duration(text);
  if (!duration) return;
  const std::string bare(without_sign(text));
  require(parse_duration("-" + bare) == -std::chrono::abs(*duration), "a sign negates a whole duration");
  require(std::chrono::abs(*duration) < 24h * 366 * 293, "a duration fits Go's");
}

void check_time(std::string_view text) {
  const auto time = parse_time(text);
  // A zone can carry the first and the last day out of the years that have four digits.
  if (!time || text.starts_with("0000-01-01") || text.starts_with("9999-12-31")) return;
  require(parse_time(format_time(*time, 6)) == time, "a time reads back");
}

void check(std::string_view input) {
  check_quantity(input);
  check_duration(input);
  check_time(input);
}

const Target target("quantities", check);

}  // namespace
}  // namespace reckon::fuzz
