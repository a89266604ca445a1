#include "adapters/sim/cluster/canonical_quantity.hpp"

#include <array>
#include <cmath>

#include "events/quantity.hpp"

namespace reckon::sim {
namespace {

// A whole number of `unit`s, if that is exactly the quantity.
Json in_units(const Quantity& quantity, double unit, const std::string& suffix) {
  const double count = std::abs(quantity.value() / unit);
  if (count < 0.5 || count > 9e18) return {};
  const std::string text = std::to_string(std::llround(quantity.value() / unit)) + suffix;
  return Quantity::parse(text) == quantity ? Json(text) : Json();
}

Json binary(const Quantity& quantity) {
  if (std::abs(quantity.value()) < 1024) return {};
  constexpr std::array suffixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  for (int power = 6; power >= 0; --power) {
    if (Json text = in_units(quantity, std::ldexp(1, 10 * power), suffixes.at(power))) return text;
  }
  return {};
}

Json decimal(const Quantity& quantity, bool with_exponent) {
  constexpr std::array suffixes{"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
  for (int tens = 18; tens >= -9; tens -= 3) {
    const std::string suffix = with_exponent && tens != 0 ? "e" + std::to_string(tens) : suffixes.at(tens / 3 + 3);
    if (Json text = in_units(quantity, std::pow(10, tens), suffix)) return text;
  }
  return {};
}

}  // namespace

Json canonical_quantity(const Json& value) {
  const std::optional<Quantity> quantity = Quantity::from_json(value);
  if (!quantity) return value;
  if (quantity->value() == 0) return "0";
  const std::string_view text = value.str();
  if (text.ends_with('i')) {
    if (Json spelled = binary(*quantity)) return spelled;
  }
  const bool with_exponent = text.find_first_of("eE") != std::string_view::npos && !text.ends_with('E');
  return decimal(*quantity, with_exponent).or_else(value);
}

}  // namespace reckon::sim
