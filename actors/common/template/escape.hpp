// What the template functions `html`, `js` and `urlquery` do to a text.
#pragma once

#include <string>
#include <string_view>

namespace reckon::tmpl {

std::string escape_html(std::string_view text);
std::string escape_js(std::string_view text);
std::string escape_query(std::string_view text);

}  // namespace reckon::tmpl
