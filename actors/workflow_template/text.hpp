// The first stage of rendering: from a template to its text. Both functions throw TemplateError or tmpl::Failure.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "actors/workflow_template/render.hpp"

namespace reckon::workflow_template {

inline constexpr std::size_t max_text_bytes = std::size_t{256} << 10;  // As in Tinkerbell.

std::string workflow_text(const Inputs& inputs);
std::string boot_action_text(std::string_view source, const Json& hardware);

}  // namespace reckon::workflow_template
