#pragma once

#include <string_view>

#include "events/json.hpp"

namespace reckon::workflow_template {

// The status fields that a rendered Template's YAML describes. Throws tmpl::Failure, with the line, if the YAML is
// malformed, a field has the wrong type or a rule is broken.
Json read_tasks(std::string_view yaml, std::string_view id_seed);

}  // namespace reckon::workflow_template
