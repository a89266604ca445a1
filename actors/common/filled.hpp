// Converges a Secret or a ConfigMap whose values come from other Secrets, which the decider sees only as digests.
//
//   const Json data = Json::object({{"token", Json::array({secret_part(original, "token")})}});
//   ensure_filled(view, plan, {.kind = &kind, .name = "copy", .object = Json::object({{"data", data}})});
#pragma once

#include "actors/common/plan.hpp"
#include "events/filling.hpp"

namespace reckon {

// As `Plan::ensure`, for a child with a fixed name whose `data` has one or more recipes and nothing else. Its source's
// id starts with `filled_prefix`; the source keeps `data` and `immutable`, and has no `refine`. Its kind does not name
// `data`, which is ours as a whole.
//
// Whether the values are right is learnt by reading, once for each new set of recipes, so a child that is right is not
// written even if the memo is lost. No digest goes into its stamp.
ChildState ensure_filled(const View& view, Plan& plan, const Child& child);

}  // namespace reckon
