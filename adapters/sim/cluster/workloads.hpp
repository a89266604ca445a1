// What the controllers of StatefulSets, Deployments, ReplicaSets and Jobs have in common.
#pragma once

#include <string>
#include <string_view>

#include "adapters/sim/cluster/site.hpp"

namespace reckon::sim {

// The objects of a kind that `owner` controls. Unless it is being deleted, it first releases those that its selector
// no longer matches, and adopts the strays that it does match and whose names begin with `prefix`.
Items claim_children(Site& site, const Json& owner, std::string_view kind, std::string_view prefix = {});

// Creates `child` in the namespace of `owner`, and under its control. Returns why it was refused, if that is worth
// reporting, and then records a FailedCreate. The step is repeated when what stood in the way changes.
std::string create_child(Site& site, const Json& owner, const Json& child);

// A pod from the owner's template, with a name that is yet to be generated.
Json pod_from_template(const Json& owner);
std::string template_hash(const Json& owner);

bool has_ended(const Json& pod);  // It has succeeded or failed.

}  // namespace reckon::sim
