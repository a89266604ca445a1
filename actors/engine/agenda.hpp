#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "actors/engine/router.hpp"

namespace reckon {

enum class Urgency : std::uint8_t {
  backlog,  // A start, a list, or a change that reaches many.
  fresh,    // Somebody has just done something, and may be watching.
};

// The order in which actors with news decide. Each is here at most once, so the queue cannot outgrow the actors.
// Fresh changes overtake the backlog, which still gets every fourth turn.
class Agenda {
 public:
  void add(ActorId actor, Urgency urgency);  // Adding it again can only make it more urgent.
  // With `spare_room` false the backlog gets only the turns that it is owed.
  std::optional<ActorId> take(bool spare_room);
  std::size_t size() const { return size_; }

 private:
  std::optional<Urgency>& place_of(ActorId actor);
  std::optional<ActorId> take_from(Urgency urgency);

  // An actor that became fresh leaves a dead entry in the backlog, which is skipped.
  std::deque<ActorId> fresh_, backlog_;
  std::vector<std::optional<Urgency>> places_;
  std::vector<bool> in_backlog_;
  std::size_t size_ = 0;
  int fresh_in_a_row_ = 0;
};

}  // namespace reckon
