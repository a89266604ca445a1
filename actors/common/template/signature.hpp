// Go's rules for passing arguments to a function. Whatever breaks them throws Failure.
#pragma once

#include <string_view>

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

// How a value came to be an argument, which decides how far it converts.
enum class Origin : std::uint8_t {
  constant,  // Takes the parameter's type if it can be written as one.
  computed,  // Must have the parameter's type.
  call,      // Given to the `call` function: the same, except that integers convert.
};

void check_arity(const Function& function, std::string_view name, std::size_t count);
// The value as the argument at `index`, which check_arity has allowed.
Value to_argument(Value value, Origin origin, const Function& function, std::string_view name, std::size_t index);

// For messages: "a value of type int", or "no value".
std::string describe(const Value& value);

}  // namespace reckon::tmpl
