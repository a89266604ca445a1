// Joins the journal, the router and the actors. It is a state machine on the loop's thread, with no I/O of its own.
//
// An input is journaled, and wakes the actors that want it. A woken actor is handed a view of all that it wants,
// once its sources are complete, those that it asks have answered and its own requests have been. Its decision is
// journaled, its messages are routed, and after a sync its effects leave.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "actors/engine/roster.hpp"
#include "actors/engine/tables.hpp"
#include "actors/engine/tallies.hpp"

namespace reckon {

struct EngineOptions {
  std::vector<const System*> systems;
  Json settings;                        // Of all systems, by name.
  std::vector<std::string> namespaces;  // None means all.
  std::string build;
  std::size_t bytes_at_hand = Shelf::default_bytes_at_hand;
};

struct EnginePorts {
  Loop& loop;
  JournalPort& journal;
  Workers& workers;
  World& world;
  Telemetry& telemetry;
};

class Engine final : Feed::Listener {
 public:
  // Resumes from the journal's checkpoint. The ports must outlive the engine, and call nothing back once it is gone.
  Engine(EngineOptions options, const EnginePorts& ports);
  ~Engine() override;

  // The feeds that a system needs. Somebody must list and watch into each.
  const std::vector<Feed*>& feeds_of(const System& system) const;
  bool was_ever_ready(const System& system) const;
  bool has_declared(const System& system) const;  // Or is absent.
  // Whether the cluster lacks the system's CRDs. Such a system uses nothing, so nobody waits for it to declare.
  void set_absent(const System& system, bool absent);

  void on_role_changed();  // To be called when `World::leading` has changed.
  // Starts no more decisions. What is under way goes on until `is_quiet`.
  void drain() { draining_ = true; }
  bool is_quiet() const { return deciding_ == 0 && open_requests_ == 0; }
  void flush() { ledger_.commit(); }

  Fact find(const Source& source, std::string_view ns, std::string_view name) { return tables_.find(source, ns, name); }
  Json tally(const Key& actor) const { return tallies_.latest(actor); }
  Vitals vitals() const;

 private:
  struct Running {
    const System* system;
    std::uint32_t bit;
    std::vector<Feed*> feeds;
    bool ready = false;
    bool was_ready = false;
    bool absent = false;
    std::size_t owing = 0;  // Actors that have not decided since it became ready, or since their spec changed.
    Place declared;
    std::set<Key> hesitant;  // Actors that look unused, and wait to hear whether those are users.
  };

  // engine.cpp: starting, and from inputs to woken actors.
  void restore();
  bool restore_actor(const Key& key, const Json& saved);
  void on_object(const Source& source, Place old_place, Place new_place, Seq cause) override;
  void on_completeness() override;
  void on_served(const Source& source, bool served) override;
  void owe_declaration(Actor& actor, Running& running);
  void declare_if_paid(Running& running);
  void on_tally(const Key& key, Seq cause);
  void publish(const std::string& topic, Place before, Place after, Seq cause, Urgency urgency);
  Actor& summon(const ActorKind& kind, const Key& key, Seq cause, Urgency urgency);
  void wake(Actor& actor, Seq cause, Urgency urgency);
  bool is_able(const Actor& actor) const;
  void queue_if_able(Actor& actor);
  void dispatch_soon();
  const Running& running(const System& system) const;
  std::uint32_t systems_of(const ActorKind& kind) const { return kinds_.at(kind.name).second; }

  // engine_dispatch.cpp: from a woken actor to its view.
  Urgency dispatch();  // Returns that of the most urgent actor that it let decide.
  void offer(Actor& actor);
  bool hurries_answers(const Actor& actor);
  bool subscribe(Actor& actor, const Wants& wants);
  std::vector<Fact> gather(const Actor& actor, const Wants& wants);
  bool hesitates(const Actor& actor, const std::vector<Fact>& outcomes);
  bool is_tally_whole(const ActorKind& kind) const;
  Fact subject_of(const Actor& actor);

  // engine_turn.cpp: from a decision to its messages, effects and outcomes.
  void on_turn(Turn turn);
  void send_messages(Actor& actor, const Members& messages, Seq cause);
  void send_message(Actor& actor, const std::string& topic, Place before, const Json& value, Seq cause);
  void set_timer(Actor& actor, std::optional<Instant> time, Instant decided_at, Seq cause);
  void save(Actor& actor, const Json& memo);
  void perform(ActorId id, Effect effect, Seq decision, Duration news_since);
  void on_outcome(Actor& actor, const Effect& effect, Seq decision, Outcome outcome, std::optional<Sighting> sighting);
  Outcome with_unheard(const Actor& asker, const Effect& list, Outcome outcome);
  void retire_if_idle(Actor& actor);

  EngineOptions options_;
  EnginePorts ports_;
  Ledger ledger_;
  Shelf shelf_;
  Tables tables_;
  Router router_;
  Tallies tallies_;
  Roster roster_;
  Agenda agenda_;
  std::vector<Running> systems_;
  std::map<std::string_view, std::pair<const ActorKind*, std::uint32_t>> kinds_;  // With the bits of their systems.
  std::uint32_t ready_systems_ = 0;
  Fact start_;
  std::map<std::string_view, Place> served_;  // By the id of a source that is optional, or has been missed.

  std::size_t deciding_ = 0;
  std::size_t open_requests_ = 0;
  std::size_t open_probes_ = 0;
  std::size_t with_news_ = 0;
  TimerId dispatch_timer_{};
  bool draining_ = false;
};

bool has_actors_for(const System& system, const Source& source);  // Whether each of its objects has one.

inline constexpr std::string_view actor_prefix = "actor ";  // Of a checkpoint entry; the actor's key follows.
inline std::string declared_topic(const System& system) { return "declared:" + std::string(system.name); }

}  // namespace reckon
