// A Hardware object as templates see it, which is through Tinkerbell's Go types. `hardware` may be null.
#pragma once

#include "actors/common/template/value.hpp"
#include "events/json.hpp"

namespace reckon::workflow_template {

// A Template's `.Hardware`: a struct with the disks' devices, the interfaces, the metadata, and user and vendor data.
tmpl::Value hardware_summary(const Json& hardware);
// A Template's `.hardware`: maps by the names of JSON, without what Go leaves out as empty. Every number is a float.
tmpl::Value hardware_document(const Json& hardware);
// A boot action's `.Hardware`: the whole spec as a struct.
tmpl::Value hardware_spec(const Json& hardware);

}  // namespace reckon::workflow_template
