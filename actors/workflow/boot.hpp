// What a Workflow's boot options ask for before and after its run: toggling `allowPXE`, and then one BMC Job.
#pragma once

#include <cstdint>

#include "actors/workflow/draft.hpp"

namespace reckon::workflow {

enum class Phase : std::uint8_t { preparing, post };

std::string job_name(const View& view, Phase phase);  // Empty if its boot mode has no Job then.

Wants wants_for_boot(const View& view, Phase phase);
// Returns whether all of the phase is done. What cannot be done fails the Workflow.
bool carry_out(Draft& draft, Phase phase);
void forget_boot(Plan& plan);

}  // namespace reckon::workflow
