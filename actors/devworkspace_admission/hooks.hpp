// The admission webhooks of DevWorkspaces, their templates and their children. A refusal is a 403 with no causes.
#pragma once

#include "actors/common/admission.hpp"

namespace reckon::devworkspace {

const AdmissionHook& mutating_hook();
const AdmissionHook& validating_hook();

}  // namespace reckon::devworkspace
