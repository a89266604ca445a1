// Arithmetic on 64-bit integers, which wrap around as in Go; and limits and rounding of floats.
#include <algorithm>
#include <cmath>

#include "actors/common/template/sprig/family.hpp"

namespace reckon::tmpl::sprig {
namespace {

using Integer = std::int64_t;
using Bits = std::uint64_t;

Integer plus(Integer a, Integer b) { return static_cast<Integer>(static_cast<Bits>(a) + static_cast<Bits>(b)); }
Integer minus(Integer a, Integer b) { return static_cast<Integer>(static_cast<Bits>(a) - static_cast<Bits>(b)); }
Integer times(Integer a, Integer b) { return static_cast<Integer>(static_cast<Bits>(a) * static_cast<Bits>(b)); }
Integer larger(Integer a, Integer b) { return std::max(a, b); }
Integer smaller(Integer a, Integer b) { return std::min(a, b); }

Integer quotient(Integer a, Integer b) {
  if (b == 0) throw Failure("the divisor is zero");
  return b == -1 ? minus(0, a) : a / b;  // The processor traps on the least integer divided by -1.
}

Integer modulus(Integer a, Integer b) { return minus(a, times(quotient(a, b), b)); }

template <Integer (*Combine)(Integer, Integer)>
Value fold(Arguments arguments) {
  if (arguments.empty()) return Value(Integer{0}, int64_type);
  Integer result = to_integer(arguments[0]);
  for (const Value& argument : arguments.subspan(1)) result = Combine(result, to_integer(argument));
  return Value(result, int64_type);
}

// The greatest, or with a `sign` of -1 the least. Only an infinity beats NaN.
Value extreme(Arguments arguments, double sign) {
  double best = -HUGE_VAL;
  for (const Value& argument : arguments) {
    const double number = sign * to_real(argument);
    if (number == HUGE_VAL) return Value(sign * number);
    if (std::isnan(number) || number > best || (number == best && std::signbit(best))) best = number;
  }
  return Value(sign * best);
}

// `round NUMBER PLACES [THRESHOLD]`. Sprig compares the signed fraction, so a negative number always goes down.
Value rounded(Arguments arguments) {
  const double scale = std::pow(10.0, static_cast<double>(arguments[1].integer()));
  const double scaled = scale * to_real(arguments[0]);
  const double threshold = arguments.size() > 2 ? arguments[2].real() : 0.5;
  return Value((scaled - std::trunc(scaled) >= threshold ? std::ceil(scaled) : std::floor(scaled)) / scale);
}

}  // namespace

void add_maths(Table& table) {
  const Type any = any_type;
  table.add_variadic("add", {any}, fold<plus>);
  table.add("add1", {any}, [](Arguments a) { return Value(plus(to_integer(a[0]), 1), int64_type); });
  table.add("sub", {any, any}, fold<minus>);
  table.add_variadic("mul", {any, any}, fold<times>);
  table.add("div", {any, any}, fold<quotient>);
  table.add("mod", {any, any}, fold<modulus>);
  table.add_variadic("max biggest", {any, any}, fold<larger>);
  table.add_variadic("min", {any, any}, fold<smaller>);
  table.add_variadic("maxf", {any, any}, [](Arguments a) { return extreme(a, 1); });
  table.add_variadic("minf", {any, any}, [](Arguments a) { return extreme(a, -1); });
  table.add("floor", {any}, [](Arguments a) { return Value(std::floor(to_real(a[0]))); });
  table.add("ceil", {any}, [](Arguments a) { return Value(std::ceil(to_real(a[0]))); });
  table.add_variadic("round", {any, int_type, float_type}, rounded);
}

}  // namespace reckon::tmpl::sprig
