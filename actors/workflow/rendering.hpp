// A new Workflow's first status: its tasks, or why there are none.
#pragma once

#include "actors/workflow/draft.hpp"

namespace reckon::workflow {

Wants wants_for_rendering(const View& view);

// The Hardware's references are read live, all at once, and used by the one decision that sees the answers. So no value
// of theirs enters the memo. Nothing watches them, so a Workflow that fails with references tries again by itself.
void render(Draft& draft);
void forget_rendering(Plan& plan);

}  // namespace reckon::workflow
