// The validating webhook for WorkspaceKinds. docs/admission.md lists what it refuses.
#pragma once

#include "actors/common/admission.hpp"

namespace reckon {

extern const AdmissionHook workspace_kind_hook;

}  // namespace reckon
