// What a write does to its target, and to the pods that run from that.
#pragma once

#include <vector>

#include "actors/common/view.hpp"
#include "replay/changes.hpp"

namespace reckon {

// The object as the view has it; null if it has none.
Json known_object(const View& view, const Key& object);
// What the effects would make of it; null if there would be none. With no effects, the object as it is.
Json object_after(const View& view, const Key& object, const std::vector<Effect>& effects);

struct Impact {
  bool creates = false;
  bool deletes = false;
  // Of an object that stays. Leaves out what only differs in spelling, or in what the server fills in.
  Changes changes;
  bool restarts = false;  // A pod that runs now would end: it is replaced, stopped or deleted.
  std::vector<Key> pods;  // Those pods, if the actor watches them.
};

// Of `object` coming to be `after` instead of `before`.
Impact impact_between(const View& view, const Key& object, const Json& before, const Json& after);
// Of one write of the decision that had this view.
Impact impact_of(const View& view, const Effect& write);

// A merge patch replaces a list whole, so it seems to remove the defaults that the server then puts back.
bool is_cosmetic(const FieldChange& change);

}  // namespace reckon
