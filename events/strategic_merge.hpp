// Kubernetes' strategic merge patches, with the results and the order of lists that kubectl and the API server give.
//
// Objects merge member by member, and null removes a member. A list is replaced whole unless it has a merge key. Then
// items with the same key merge, and the patch's items come in the patch's order, new ones ahead of the items that
// the patch does not name. The directives are `$patch` (`replace`, `delete`), `$retainKeys`, `$setElementOrder/LIST`
// and `$deleteFromPrimitiveList/LIST`. As in Kubernetes, an object with a `$patch` and no original is left out.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "events/json.hpp"

namespace reckon {

// The lists that merge: from a dotted path without indexes to the member that identifies an item, such as
// {"spec.containers.env", "name"}. An empty member makes the list a set of scalars.
using MergeKeys = std::map<std::string, std::string, std::less<>>;

// A malformed directive, or an item without its merge key. The message names the place.
struct PatchError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws PatchError, also if `patch` is not an object. No directive is left in the result.
Json apply_strategic_merge(const Json& original, const Json& patch, const MergeKeys& keys);

}  // namespace reckon
