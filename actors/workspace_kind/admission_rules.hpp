// Admission of a WorkspaceKind's filter rules, activity probe and activity rules, beyond what its schema can say.
#pragma once

#include "actors/common/admission.hpp"

namespace reckon {

void check_filter_rules(const Json& kind, Verdict& verdict);
void check_activity_probe(const Json& kind, Verdict& verdict);
void check_activity_rules(const Json& kind, Verdict& verdict);  // May also warn.

}  // namespace reckon
