// The hermetic functions of Sprig 3.3, Go's common library for templates. docs/template-functions.md lists them.
#pragma once

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

// None depends on a clock, randomness or the environment. Those of Sprig's that do are here to fail, with the reason,
// when they are called, so that a template may still name one in a branch that does not run.
const Functions& sprig_functions();

}  // namespace reckon::tmpl
