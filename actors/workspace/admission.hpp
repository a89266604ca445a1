// The validating webhook for Workspaces. docs/admission.md lists what it refuses.
#pragma once

#include "actors/common/admission.hpp"

namespace reckon {

extern const AdmissionHook workspace_hook;

}  // namespace reckon
