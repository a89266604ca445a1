#include "actors/engine/roster.hpp"

#include <algorithm>

namespace reckon {

bool Actor::awaits_answers() const {
  return std::any_of(open.begin(), open.end(), [](const Effect& effect) { return !is_probe(effect.verb); });
}

Actor* Roster::find(const Key& key) {
  const auto found = by_key_.find(key.text());
  return found != by_key_.end() ? &(*this)[found->second] : nullptr;
}

Actor& Roster::enrol(const ActorKind& kind, const Key& key, const Json& memo) {
  if (free_.empty()) {
    free_.push_back(static_cast<ActorId>(actors_.size()));
    actors_.emplace_back();
  }
  Actor& actor = (*this)[free_.back()];
  actor = {.id = free_.back(), .kind = &kind, .key = key};
  free_.pop_back();
  by_key_.emplace(actor.key.text(), actor.id);
  workers_.spawn(actor.id, Mind(actor.id, kind, memo));
  return actor;
}

void Roster::retire(Actor& actor) {
  workers_.retire(actor.id);
  by_key_.erase(actor.key.text());
  free_.push_back(actor.id);
  actor = {};
}

}  // namespace reckon
