#include "actors/systems.hpp"

#include "actors/devworkspace/system.hpp"
#include "actors/tensorboard/system.hpp"
#include "actors/workflow/system.hpp"
#include "actors/workspace/system.hpp"

namespace reckon {

const std::vector<const System*>& all_systems() {
  static const std::vector<const System*> systems{
      &workspaces_system(),
      &devworkspace_system(),
      &tensorboard_system(),
      &tinkerbell_system(),
  };
  return systems;
}

const ActorKind* find_actor_kind(std::string_view name) {
  for (const System* system : all_systems()) {
    for (const ActorKind* kind : system->kinds) {
      if (kind->name == name) return kind;
    }
  }
  return nullptr;
}

}  // namespace reckon
