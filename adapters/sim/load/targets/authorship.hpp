// Who made a change on a real cluster. A watch does not say, and `managedFields` is timed only to the second, so this
// goes mostly by what has changed.
#pragma once

#include <string_view>

#include "adapters/sim/cluster/resources.hpp"

namespace reckon::load {

inline constexpr std::string_view driver_manager = "reckon-bench";

struct SeenChange {
  const sim::ResourceType& type;
  bool made_by_driver = false;  // The object, and not this change.
  Json before;                  // Null for a creation.
  Json after;                   // Null for a removal.
  Json writer;                  // As the intake gives it.
};

// Whether it is neither the driver's doing nor that of Kubernetes' own controllers. In doubt, false: the deletion of
// a child looks the same whether the controller or the garbage collector asked for it.
bool is_controllers(const SeenChange& change);

}  // namespace reckon::load
