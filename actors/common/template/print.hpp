// Go's fmt package, for template values. A text that would pass `max_output_bytes` throws Failure.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

inline constexpr std::string_view no_value = "<no value>";

std::string sprint(Arguments values);
std::string sprintln(Arguments values);
std::string sprintf(std::string_view format, Arguments values);

void print_result(std::string& output, const Value& value);  // As an action prints its value.
void append(std::string& output, std::string_view text);
void check_size(std::size_t bytes);

}  // namespace reckon::tmpl
