// Template values as Go's encoding/json sees them.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

// A struct with this method, which no template can name, is written as the method's result. That may be another
// struct, with the names and omissions of JSON.
inline constexpr std::string_view json_method = "as JSON";

Value json_form(const Value& value);          // The result of that method, or else the value itself.
std::string json_scalar(const Value& value);  // Of a boolean or number. Throws Failure if JSON cannot hold it.

}  // namespace reckon::tmpl
