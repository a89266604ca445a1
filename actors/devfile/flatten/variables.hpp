// The references to a devfile's `variables`, written {{name}}.
#pragma once

#include <string>
#include <vector>

#include "events/json.hpp"

namespace reckon::devworkspace {

// A long value that is used often makes a large devfile out of a small one.
inline constexpr std::size_t max_substituted_bytes = std::size_t{1024} * 1024;

struct Substitution {
  Json devfile;
  std::vector<std::string> undefined;  // Each names a variable and the element that uses it. These stay as written.
};

// Replaces them in the fields that the format allows, once: a value is not searched in turn. Throws DevfileFlaw.
Substitution substitute_variables(const Json& devfile);

}  // namespace reckon::devworkspace
