#pragma once

#include <string>

#include "actors/common/template/syntax.hpp"
#include "actors/common/template/template.hpp"

namespace reckon::tmpl {

// Throws TemplateError.
std::string evaluate(const Program& program, const Value& data, MissingKey missing_key);

}  // namespace reckon::tmpl
