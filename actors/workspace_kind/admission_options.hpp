// Admission of a WorkspaceKind's image and pod options: defaults, ports, redirects, and those that are in use.
#pragma once

#include "actors/common/admission.hpp"

namespace reckon {

// With `new_ports`, every image is checked against the kind's ports; otherwise only new and changed ones.
// Asks `lookup` only if an option is removed or its spec changes.
void check_kind_options(const AdmissionRequest& request, bool new_ports, Lookup& lookup, Verdict& verdict);

}  // namespace reckon
