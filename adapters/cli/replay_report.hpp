// What `reckon replay` prints. docs/upgrades.md has an example of each form.
#pragma once

#include "adapters/cli/console.hpp"
#include "replay/verify.hpp"

namespace reckon {

Json to_json(const ReplayVerdict& verdict);
void print_verdict(const ReplayVerdict& verdict, Console& console);

}  // namespace reckon
