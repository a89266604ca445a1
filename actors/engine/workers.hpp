// Where decisions are made, and where their effects go.
#pragma once

#include <functional>
#include <optional>

#include "actors/common/decision.hpp"
#include "actors/common/system.hpp"
#include "actors/engine/router.hpp"

namespace reckon {

// A decision with all that it saw, ready for the journal.
struct Turn {
  ActorId actor{};
  View view;
  Decision decision;
  Json record_body;
  Duration took{};  // For metrics; the workers measure it if they can.
};

// The private state of one object's actor, whatever runs it.
class Mind {
 public:
  Mind(ActorId id, const ActorKind& kind, Json memo) : id_(id), kind_(&kind), memo_(std::move(memo)) {}

  Turn decide(View view);  // Supplies the view's memo.

 private:
  ActorId id_;
  const ActorKind* kind_;
  Json memo_;
};

// Runs the minds: on CAF in a live run. An actor has at most one view to decide on at a time.
class Workers {
 public:
  virtual ~Workers() = default;

  // Turns come back on the loop's thread, and never inside `deliver`.
  virtual void connect(std::function<void(Turn)> on_turn) = 0;
  virtual void spawn(ActorId actor, Mind mind) = 0;
  virtual void deliver(ActorId actor, View view) = 0;
  virtual void retire(ActorId actor) = 0;
};

// The outside, as the engine sees it.
class World {
 public:
  // The sighting is the object as the server now has it, if it said so.
  using Done = std::function<void(Outcome, std::optional<Sighting>)>;

  virtual ~World() = default;

  virtual bool leading() const = 0;  // If not, decisions are journaled and their effects withheld.
  virtual void perform(const Effect& effect, Done done) = 0;
  // A decision has been journaled, and synced if it has anything to say or do.
  virtual void report(const Record& record, const Turn& turn, const ActorKind& kind) = 0;
  virtual void on_journal_health(const std::optional<std::string>& failure) = 0;
};

}  // namespace reckon
