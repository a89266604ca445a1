#pragma once

#include "actors/common/template/value.hpp"

namespace reckon::workflow_template {

// What Tinkerbell's templates can call: Sprig's hermetic functions and Tinkerbell's own four.
const tmpl::Functions& template_functions();

}  // namespace reckon::workflow_template
