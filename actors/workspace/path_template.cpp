#include "actors/workspace/path_template.hpp"

#include "actors/common/template/template.hpp"

namespace reckon {

std::string render_path_template(std::string_view text,
                                 const std::function<std::string(std::string_view port_id)>& path_of) {
  if (text.find("{{") == std::string_view::npos) return std::string(text);

  // Upstream's parameter has a type of its own, which a constant takes on and a computed string does not.
  constexpr tmpl::Type port_id_type{tmpl::Kind::string, "v1beta1.PortId"};
  const auto path_prefix = [&](tmpl::Arguments arguments) { return tmpl::Value(path_of(arguments[0].string())); };
  tmpl::Functions functions;
  functions.emplace("httpPathPrefix", tmpl::Function{.parameters = {port_id_type}, .body = path_prefix});
  return Template(text, functions, "value").render();  // Upstream's name for it, which `define` can collide with.
}

}  // namespace reckon
