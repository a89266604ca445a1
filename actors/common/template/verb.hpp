// One of printf's verbs, applied to a value that has no parts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

struct Verb {
  char32_t letter = 'v';
  bool plus = false;
  bool minus = false;
  bool sharp = false;
  bool space = false;
  bool zero = false;
  bool field_names = false;  // %+v, for which `plus` is off.
  bool go_syntax = false;    // %#v, for which `sharp` is off.
  std::size_t width = 0;
  std::optional<std::size_t> precision;
};

// Nullopt unless the value is a boolean, number or string that the verb suits.
std::optional<std::string> format_scalar(const Value& value, const Verb& verb);
std::string format_text(std::string_view text, const Verb& verb);  // As %s does.
std::string pad(std::string text, const Verb& verb);

}  // namespace reckon::tmpl
