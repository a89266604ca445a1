#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "actors/engine/router.hpp"

namespace reckon {

enum class Urgency : std::uint8_t {
  backlog,  // A start, a list, or a change that reaches many.
  routine,  // A child or a pod has changed. A change that reaches many brings many of these.
  fresh,    // Somebody has just done something, and may be watching.
};

// The order in which actors with news decide. Each is here at most once, so the queue cannot outgrow the actors.
// The more urgent overtake the rest, but a queue that has been passed over three times gets the next turn.
class Agenda {
 public:
  void add(ActorId actor, Urgency urgency);  // Adding it again can only make it more urgent.
  // What is less urgent than `least` gets only the turns that it is owed.
  std::optional<ActorId> take(Urgency least);
  std::size_t size() const { return size_; }

 private:
  // An actor that became more urgent leaves a dead entry behind, which is skipped, or serves it the next time.
  struct Queue {
    std::deque<ActorId> entries;
    std::vector<bool> has_entry;
    int passed_over = 0;
  };

  std::optional<ActorId> take_from(std::size_t level);

  std::array<Queue, 3> queues_;  // By urgency.
  std::vector<std::optional<Urgency>> places_;
  std::size_t size_ = 0;
};

}  // namespace reckon
