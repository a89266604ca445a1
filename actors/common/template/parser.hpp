#pragma once

#include <memory>
#include <string_view>

#include "actors/common/template/syntax.hpp"

namespace reckon::tmpl {

// The program points to those of `functions` that it calls. Throws TemplateError.
std::shared_ptr<const Program> parse(std::string_view source, const Functions& functions, std::string_view name);

}  // namespace reckon::tmpl
