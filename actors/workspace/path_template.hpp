// The templates in a WorkspaceKind's environment variables and request headers.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "actors/common/template/error.hpp"

namespace reckon {

// Renders a Go template that has no data, and `httpPathPrefix "PORT"` beside the built-in functions. The port's id
// must be a constant. Throws TemplateError.
std::string render_path_template(std::string_view text,
                                 const std::function<std::string(std::string_view port_id)>& path_of);

}  // namespace reckon
