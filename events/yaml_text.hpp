#pragma once

#include <string>

#include "events/json.hpp"

namespace reckon {

// A block-style document that YAML 1.1 and 1.2 parsers both read back as `value`.
std::string to_yaml(const Json& value);

}  // namespace reckon
