// The actor of a Hardware, which alone writes it. It lives while a Workflow wants its `allowPXE` toggled.
//
// A request is carried out once and then only acknowledged, so Workflows never fight with each other or with a user's
// edit. Of opposite requests that wait together, the one to forbid goes first, so that the machine can boot.
#pragma once

#include <string>

#include "actors/common/system.hpp"

namespace reckon::workflow {

const ActorKind& hardware_actor();

// For a Workflow's actor, which must ask this key, and repeat its request until its status has the result.
Key hardware_key(const View& view);
// `generation` is one that the Hardware had before the Workflow was last read live. Only that one is written to, so a
// request cannot undo what another leader has done for the same Workflow since.
void request_toggle(const View& view, Plan& plan, bool allow, std::int64_t generation);

struct ToggleReport {
  bool finished = false;
  std::string problem;                // If finished, the server's refusal. Otherwise, why it takes long.
  std::int64_t needs_generation = 0;  // A request that names an older one waits.
};
ToggleReport toggle_report(const View& view, bool allow);

}  // namespace reckon::workflow
