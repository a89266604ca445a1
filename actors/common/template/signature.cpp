#include "actors/common/template/signature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "actors/common/template/error.hpp"
#include "actors/common/template/literal.hpp"

namespace reckon::tmpl {
namespace {

std::optional<double> as_real(const Value& number) {
  if (number.kind() == Kind::integer) return static_cast<double>(number.integer());
  if (number.kind() == Kind::real) return number.real();
  if (number.kind() == Kind::complex && number.complex().imag() == 0) return number.complex().real();
  return std::nullopt;
}

std::optional<Value> convert_constant(const Value& constant, const Type& type) {
  if (type.kind == Kind::string && constant.kind() == Kind::string) return Value(constant.string(), type);
  if (type.kind == Kind::integer && constant.kind() == Kind::integer) return Value(constant.integer(), type);
  const std::optional<double> real = as_real(constant);
  if (!real) return std::nullopt;
  if (type.kind == Kind::real) return Value(*real, type);
  if (type.kind == Kind::integer && std::trunc(*real) == *real && *real >= -0x1p63 && *real < 0x1p63) {
    return Value(static_cast<std::int64_t>(*real), type);
  }
  return std::nullopt;
}

std::optional<Value> convert(const Value& value, Origin origin, const Type& type) {
  if (origin == Origin::constant ||
      (origin == Origin::call && type.kind == Kind::integer && value.kind() == type.kind)) {
    return convert_constant(value, type);
  }
  if (value.type().is_pointer() && value.type().name.substr(1) == type.name) {
    if (value.kind() == Kind::boolean) return Value(value.boolean());
    if (value.kind() == Kind::string) return Value(value.string());
  }
  if (value.kind() == Kind::missing && type.kind == Kind::list) return Value(List(), type);
  if (value.kind() == Kind::missing && type.kind == Kind::dict) return Value(Dict(), type);
  return std::nullopt;
}

}  // namespace

void check_arity(const Function& function, std::string_view name, std::size_t count) {
  const std::size_t required = function.parameters.size() - (function.variadic ? 1 : 0);
  if (function.variadic ? count >= required : count == required) return;
  throw Failure(fmt::format("{} takes {}{} argument{}, not {}", name, function.variadic ? "at least " : "", required,
                            required == 1 ? "" : "s", count));
}

Value to_argument(Value value, Origin origin, const Function& function, std::string_view name, std::size_t index) {
  const Type& type = function.parameters[std::min(index, function.parameters.size() - 1)];
  const bool fits = type.name == any_type.name || type.name == value.type().name;
  if (fits && value.type().name != oversized_type.name) return value;
  if (std::optional<Value> converted = convert(value, origin, type)) return std::move(*converted);
  const bool constant_would_do =
      origin == Origin::computed && value.kind() == type.kind && convert_constant(value, type);
  throw Failure(fmt::format("argument {} of {} must be {} {}, but is {}", index + 1, name,
                            constant_would_do ? "a constant, or of type" : "of type", type.name, describe(value)));
}

std::string describe(const Value& value) {
  if (value.absent()) return value.kind() == Kind::nil ? "nil" : "no value";
  return fmt::format("a value of type {}", value.type().name);
}

}  // namespace reckon::tmpl
