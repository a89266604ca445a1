#pragma once

#include <map>
#include <set>

#include "actors/engine/ports.hpp"
#include "actors/engine/workers.hpp"
#include "adapters/sim/random.hpp"

namespace reckon::sim {

// Runs the actors on the loop's own thread. Each turn takes a random time, so they end in an order that the seed picks.
class ShuffledWorkers final : public Workers {
 public:
  ShuffledWorkers(Loop& loop, Random& random) : loop_(loop), random_(random) {}

  void connect(std::function<void(Turn)> on_turn) override { on_turn_ = std::move(on_turn); }
  void spawn(ActorId actor, Mind mind) override { minds_.insert_or_assign(actor, std::move(mind)); }
  void deliver(ActorId actor, View view) override {
    const Duration took = random_.between(20us, random_.one_in(16) ? 100ms : 1ms);
    loop_.after(took, [this, actor, view = std::move(view)]() mutable {
      Turn turn = minds_.at(actor).decide(std::move(view));
      turn.decision.wake ? void(sleepers_.insert(actor)) : void(sleepers_.erase(actor));
      on_turn_(std::move(turn));
    });
  }
  void retire(ActorId actor) override {
    minds_.erase(actor);
    sleepers_.erase(actor);
  }

  bool has_sleepers() const { return !sleepers_.empty(); }  // Actors that have asked to be woken.

 private:
  Loop& loop_;
  Random& random_;
  std::function<void(Turn)> on_turn_;
  std::map<ActorId, Mind> minds_;
  std::set<ActorId> sleepers_;
};

}  // namespace reckon::sim
