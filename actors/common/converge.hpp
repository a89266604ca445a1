// The one place that turns the difference between a wanted child and the live one into requests.
#pragma once

#include "actors/common/child.hpp"
#include "actors/common/slot.hpp"

namespace reckon {

class Plan;

// Guarantees: asks for at most one write; never writes to another owner's object; never makes a second child while
// the first may exist. Assumes that the view holds every watched object that could be this child.
ChildState converge(const View& view, Plan& plan, Slot& slot, const Child& child);

Json owner_reference(const Resource& resource, const Json& owner);  // As the controller.

}  // namespace reckon
