#pragma once

#include "actors/common/plan.hpp"

namespace reckon {

// For a verdict that cannot be taken back. One watch may lag behind another, so an object that the view lacks is read
// live first. Returns true in the one decision that learns that it does not exist; if it does, the view will have it.
bool is_surely_absent(const View& view, Plan& plan, const Source& source, const Key& object);
// Likewise. One that the view shows as terminating may have been replaced since.
bool is_surely_absent_or_terminating(const View& view, Plan& plan, const Source& source, const Key& object);

}  // namespace reckon
