// The functions that every Go template has.
#pragma once

#include <string_view>

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

const Function* find_builtin(std::string_view name);  // Null if there is none.

// Whether `function` is `and` or `or`, and `argument` is its result whatever follows.
bool short_circuits(const Function& function, const Value& argument);

}  // namespace reckon::tmpl
