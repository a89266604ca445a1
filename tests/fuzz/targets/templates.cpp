// A template's source, parsed and then rendered with Sprig's and Tinkerbell's functions and data of every kind.
#include <algorithm>

#include "actors/common/template/template.hpp"
#include "actors/workflow_template/functions.hpp"
#include "tests/fuzz/target.hpp"

namespace reckon::fuzz {
namespace {

// Made anew for each rendering, since a template may change a dict.
tmpl::Value data() {
  static const Json values = parse_json(R"({"text": "héllo <w>", "number": 42, "real": -1.5, "yes": true, "nil": null,
      "list": [1, "two", [3], {"four": 4}], "map": {"a": "b", "inner": {"c": []}}})");
  return tmpl::Value::from_json(values);
}

// Nothing if the template fails.
std::optional<std::string> rendered(std::string_view source, MissingKey missing_key) {
  try {
    return Template(source, workflow_template::template_functions()).render(data(), missing_key);
  } catch (const TemplateError& error) {
    require(error.line() >= 1 && error.line() <= 1 + std::count(source.begin(), source.end(), '\n'),
            "an error names a line of the source");
    require(!error.cause().empty() && !has_control_character(error.what()), "an error is one line, with its cause");
    return std::nullopt;
  }
}

void check(std::string_view source) {
  if (source.size() > tmpl::max_source_bytes / 2) return;
  const auto output = rendered(source, MissingKey::no_value);
  if (source.find("{{") == std::string_view::npos) require(output == source, "text without actions is copied");
  require(!output || output->size() <= tmpl::max_output_bytes, "output is bounded");
  const auto strict = rendered("{{/* a comment */}}" + std::string(source), MissingKey::error);
  require(!strict || strict == output, "rendering repeats, and neither a comment nor strictness changes the output");
}

const Target target("templates", check);

}  // namespace
}  // namespace reckon::fuzz
