// What the variables of Tinkerbell's controller mean for `reckon run`. Both functions do nothing unless the system
// `tinkerbell` is among those chosen, and throw UsageError.
#pragma once

#include "adapters/cli/run_options.hpp"

namespace reckon {

// Fills in the Lease and the log level, where no flag has moved them from their defaults.
RunOptions with_tinkerbell_variables(RunOptions options, const Environment& environment);

// Refuses a reference rule that is no pattern, and warns if the rules could hand a Secret to a template.
void check_reference_rules(const RunOptions& options, const Json& settings);

}  // namespace reckon
