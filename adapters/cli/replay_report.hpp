// What `reckon replay` prints. docs/upgrades.md has an example of each form.
#pragma once

#include "adapters/cli/console.hpp"
#include "replay/verify.hpp"

namespace reckon {

Json to_json(const Verdict& verdict);
void print_verdict(const Verdict& verdict, Console& console);

}  // namespace reckon
