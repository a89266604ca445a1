#pragma once

#include <string_view>
#include <vector>

#include "actors/common/system.hpp"

namespace reckon {

// Every system that reckon has.
const std::vector<const System*>& all_systems();

// The kind of actor with that name, or null.
const ActorKind* find_actor_kind(std::string_view name);

}  // namespace reckon
