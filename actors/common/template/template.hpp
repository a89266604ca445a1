// Go's text/template. docs/templates.md has the language, and limits.hpp the caps.
//
// Parsing and rendering are pure: they use no I/O, clock or randomness unless a given function does.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "actors/common/template/error.hpp"
#include "actors/common/template/limits.hpp"
#include "actors/common/template/value.hpp"

namespace reckon {

namespace tmpl {
struct Program;
}

// What a key that a map lacks gives: no value, or an error (Go's `missingkey=error`).
enum class MissingKey : std::uint8_t { no_value, error };

// Immutable once parsed, so threads may share one.
class Template {
 public:
  // Throws TemplateError, also for a call to an unknown function. `functions` add to the built-in ones or replace
  // them, and must outlive the template. `name` is the name by which the source can define or call itself.
  Template(std::string_view source, const tmpl::Functions& functions, std::string_view name = {});
  Template(std::string_view source, tmpl::Functions&& functions, std::string_view name = {}) = delete;
  explicit Template(std::string_view source);

  // Throws TemplateError; there is no partial output. Functions may change `data` until it returns.
  std::string render(const tmpl::Value& data = {}, MissingKey missing_key = MissingKey::no_value) const;

 private:
  std::shared_ptr<const tmpl::Program> program_;
};

}  // namespace reckon
