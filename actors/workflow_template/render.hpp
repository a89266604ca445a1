// A Tinkerbell Template's text, made into the tasks and actions of a Workflow's status.
//
// Both functions are pure: equal arguments give equal results. Whatever a user's text can cause is an `error` in the
// result, not an exception. docs/workflow-templates.md has the data and the rules.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::workflow_template {

struct Inputs {
  std::string_view text;     // The Template's `spec.data`.
  Json hardware_map;         // The Workflow's `spec.hardwareMap`; may be null.
  Json hardware;             // The whole Hardware object, as in the cluster; may be null.
  Json references;           // The allowed references' objects by their names in `spec.references`; may be null.
  std::string_view id_seed;  // Such as the Workflow's uid. The ids depend only on this and on their position.
};

struct Rendered {
  // The status fields `agentID`, `globalTimeout` (left out when zero) and `tasks`, with every action PENDING and
  // every id a ULID. Null if there is an error.
  Json status;
  // One short line that names the cause; empty on success. It may quote parts of the inputs, references included.
  std::string error;
};

Rendered render(const Inputs& inputs);

struct RenderedActions {
  Json actions;  // Null if there is an error.
  std::string error;
};

// The BMC actions of a custom boot (`preparingActions` or `postActions`), with each `virtualMediaAction.mediaURL`
// rendered as a template whose `.Hardware` is the Hardware's spec. With a null `hardware` they are left as they are.
RenderedActions render_boot_actions(const Json& actions, const Json& hardware);

}  // namespace reckon::workflow_template
