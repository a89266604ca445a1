#include "events/quantity.hpp"

#include <charconv>

namespace reckon {
namespace {

constexpr int max_exponent = 100;

struct Scale {
  int tens = 0;
  int kibis = 0;  // Powers of 1024.
};

std::optional<Scale> scale_of(std::string_view suffix) {
  constexpr std::string_view decimal = "num kMGTPE";  // From 10^-9 upwards, in steps of 10^3.
  constexpr std::string_view binary = "KMGTPE";
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1 && suffix != " " && decimal.find(suffix[0]) != std::string_view::npos) {
    return Scale{.tens = 3 * static_cast<int>(decimal.find(suffix[0])) - 9};
  }
  if (suffix.size() == 2 && suffix[1] == 'i' && binary.find(suffix[0]) != std::string_view::npos) {
    return Scale{.kibis = static_cast<int>(binary.find(suffix[0])) + 1};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  if (suffix.substr(1).starts_with("+-")) return std::nullopt;
  suffix.remove_prefix(suffix.substr(1).starts_with('+') ? 2 : 1);
  int tens = 0;
  const auto [end, error] = std::from_chars(suffix.data(), suffix.data() + suffix.size(), tens);
  if (error != std::errc() || end != suffix.data() + suffix.size()) return std::nullopt;
  if (tens > max_exponent || tens < -max_exponent) return std::nullopt;
  return Scale{.tens = tens};
}

}  // namespace

std::optional<Quantity> Quantity::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::size_t point = digits.find('.');
  const auto scale = scale_of(text.substr(digits.size()));
  if (!scale || digits.empty() || digits == "." || point != digits.rfind('.')) return std::nullopt;

  Wide nanos = 0;
  bool overflow = false;
  const auto grow = [&](int factor, int addend) {
    overflow =
        overflow || __builtin_mul_overflow(nanos, factor, &nanos) || __builtin_add_overflow(nanos, addend, &nanos);
  };
  for (const char c : digits) {
    if (c != '.') grow(10, c - '0');
  }
  for (int i = 0; i < scale->kibis; ++i) grow(1024, 0);
  int tens = scale->tens + 9 - (point == std::string_view::npos ? 0 : static_cast<int>(digits.size() - point - 1));
  for (; tens > 0; --tens) grow(10, 0);
  if (overflow) return std::nullopt;
  for (; tens < 0; ++tens) nanos = nanos / 10 + (nanos % 10 != 0 ? 1 : 0);
  return Quantity(negative ? -nanos : nanos);
}

std::optional<Quantity> Quantity::from_json(const Json& value) {
  return parse(value.is_string() ? value.string() : value.dump());
}

}  // namespace reckon
