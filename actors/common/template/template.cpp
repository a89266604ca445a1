#include "actors/common/template/template.hpp"

#include "actors/common/template/evaluator.hpp"
#include "actors/common/template/parser.hpp"

namespace reckon {

Template::Template(std::string_view source, const tmpl::Functions& functions, std::string_view name)
    : program_(tmpl::parse(source, functions, name)) {}

Template::Template(std::string_view source) : program_(tmpl::parse(source, {}, {})) {}

std::string Template::render(const tmpl::Value& data, MissingKey missing_key) const {
  return tmpl::evaluate(*program_, data, missing_key);
}

}  // namespace reckon
