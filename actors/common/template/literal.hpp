// The values of Go's literals. Each function takes the literal as written, and gives nullopt if it is malformed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

// A whole number from 2^63 to 2^64 - 1 is a valid constant that no `int` can hold. It is kept as a float of this type.
inline constexpr Type oversized_type{Kind::real, "oversized int"};

std::optional<Value> read_number(std::string_view literal);
std::optional<double> read_float(std::string_view literal);  // Also one with no point or exponent.
std::optional<Value> read_character(std::string_view literal);
std::optional<std::string> read_string(std::string_view literal);

}  // namespace reckon::tmpl
