#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "actors/engine/agenda.hpp"
#include "actors/engine/ports.hpp"
#include "actors/engine/workers.hpp"

namespace reckon {

// What the engine keeps for one actor: its subscriptions, its mailbox, and what it has said and set going.
struct Actor {
  ActorId id{};
  const ActorKind* kind = nullptr;  // Null while the number is free.
  Key key;

  std::vector<Router::Subscription> subscriptions;  // Ordered by topic.
  std::vector<Place> messages;
  std::uint64_t said = 0;  // The hash of all of them.

  // The mailbox. Facts are read from the router when it decides, so it holds only what would otherwise be lost.
  bool has_news = false;
  Urgency urgency = Urgency::backlog;
  Duration news_since{};
  std::vector<Seq> causes;
  std::vector<Place> outcomes;  // With the objects that they refer to. In a burst, thousands of actors have some.

  bool deciding = false;
  std::vector<Seq> deciding_on;  // The causes of the decision under way, and the time of the first.
  Duration deciding_since{};
  std::vector<Effect> open;  // Without their bodies.
  std::optional<Instant> wake;
  TimerId timer{};

  std::uint64_t saved = 0;  // The hash of its entry in the checkpoint, if it has one.
  // Systems, as bits, that wait for its next decision, and for the one under way, before all counts as declared.
  std::uint32_t owes = 0;
  std::uint32_t paying = 0;

  bool awaits_answers() const;
};

// The living actors, by number and by key. References stay valid until the actor retires.
class Roster {
 public:
  explicit Roster(Workers& workers) : workers_(workers) {}

  Actor& operator[](ActorId id) { return actors_[static_cast<std::size_t>(id)]; }
  Actor* find(const Key& key);
  Actor& enrol(const ActorKind& kind, const Key& key, const Json& memo = {});
  void retire(Actor& actor);

  std::size_t size() const { return by_key_.size(); }
  // The visit must not enrol anybody.
  template <class Visit>
  void for_each(Visit visit) {
    for (Actor& actor : actors_) {
      if (actor.kind != nullptr) visit(actor);
    }
  }

 private:
  Workers& workers_;
  std::deque<Actor> actors_;
  std::vector<ActorId> free_;
  std::unordered_map<std::string_view, ActorId> by_key_;  // Views of the actors' own keys.
};

}  // namespace reckon
