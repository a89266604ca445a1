#include "actors/engine/engine.hpp"

#include <algorithm>

#include "events/audience.hpp"
#include "events/object.hpp"

namespace reckon {
namespace {

// A change that reaches more actors than this is a backlog, which others may overtake.
constexpr std::size_t max_fresh_audience = 8;

std::vector<std::string> topics_of(const Source& source, const Fact& fact) {
  if (!fact) return {};
  return source.topics != nullptr ? source.topics(fact->body) : std::vector{source.topic(fact->object)};
}

bool has_new_spec(const Fact& before, const Fact& after) {
  return after && (!before || object_uid(before->body) != object_uid(after->body) ||
                   object_generation(before->body) != object_generation(after->body));
}

}  // namespace

bool has_actors_for(const System& system, const Source& source) {
  return std::any_of(system.kinds.begin(), system.kinds.end(),
                     [&](const ActorKind* kind) { return !kind->on_demand && kind->subject == &source; });
}

Engine::Engine(EngineOptions options, const EnginePorts& ports)
    : options_(std::move(options)),
      ports_(ports),
      ledger_(ports.loop, ports.journal, ports.telemetry,
              [this](const std::optional<std::string>& failure) {
                ports_.world.on_journal_health(failure);
                dispatch_soon();
              }),
      shelf_(options_.bytes_at_hand),
      tables_(options_.namespaces, ledger_, shelf_, *this),
      tallies_(ports.loop, ledger_, shelf_, [this](const Key& key, Seq cause) { on_tally(key, cause); }),
      roster_(ports.workers) {
  for (const System* system : options_.systems) {
    Running& running = systems_.emplace_back(Running{.system = system, .bit = 1U << systems_.size()});
    for (const Source* source : system->sources(options_.settings)) {
      for (Feed* feed : tables_.add(*source)) running.feeds.push_back(feed);
    }
    for (const ActorKind* kind : system->kinds)
      kinds_.try_emplace(kind->name, kind, 0).first->second.second |= running.bit;
  }
  ports_.workers.connect([this](Turn turn) { on_turn(std::move(turn)); });
  start_ = ledger_.append(
      {.type = RecordType::start, .body = Json::object({{"build", options_.build}, {"settings", options_.settings}})});
  restore();
}

Engine::~Engine() {
  ports_.loop.cancel(dispatch_timer_);
  roster_.for_each([&](const Actor& actor) { ports_.loop.cancel(actor.timer); });
}

// Entries come in the order of their names, so an actor has its memo before its object summons it.
void Engine::restore() {
  ports_.journal.read_checkpoint([&](std::string_view name, const Json& value) {
    const bool in_use = name.starts_with(actor_prefix) ? restore_actor(Key(name.substr(actor_prefix.size())), value)
                                                       : tables_.restore(name, value);
    if (!in_use) ledger_.save(std::string(name), {});
  });
}

bool Engine::restore_actor(const Key& key, const Json& saved) {
  const auto kind = kinds_.find(key.kind());
  if (kind == kinds_.end()) return false;
  Actor& actor = roster_.enrol(*kind->second.first, key, saved["memo"]);
  actor.saved = saved.hash();
  wake(actor, start_->seq, Urgency::backlog);
  for (const Json& encoded : saved["open"].items()) {
    const Effect effect = decode_effect(encoded);
    const Outcome unknown{
        .verb = effect.verb, .target = effect.target, .message = "reckon restarted before it saw the answer"};
    on_outcome(actor, effect, start_->seq, unknown, std::nullopt);
  }
  return true;
}

const Engine::Running& Engine::running(const System& system) const {
  return *std::find_if(systems_.begin(), systems_.end(), [&](const Running& one) { return one.system == &system; });
}

const std::vector<Feed*>& Engine::feeds_of(const System& system) const { return running(system).feeds; }

bool Engine::was_ever_ready(const System& system) const { return running(system).was_ready; }

bool Engine::has_declared(const System& system) const { return running(system).declared || running(system).absent; }

void Engine::set_absent(const System& system, bool absent) {
  for (Running& running : systems_) {
    if (running.system != &system || std::exchange(running.absent, absent) == absent) continue;
    const Fact record = ledger_.append(
        {.type = RecordType::served, .topic = std::string(system.name), .body = Json::object({{"served", !absent}})});
    publish(declared_topic(system), {}, {}, record->seq, Urgency::fresh);
  }
}

void Engine::on_object(const Source& source, Place old_place, Place new_place, Seq cause) {
  const Fact before = shelf_.get(old_place);
  const Fact after = shelf_.get(new_place);
  const Key& key = (after ? after : before)->object;
  // What a watch brings is news, also while it catches up after a start. What a list or the checkpoint has is not.
  const bool is_news = cause != Seq::none && !tables_.feed_for(source.id, key.ns())->cursor().empty();
  const Urgency urgency = is_news ? Urgency::routine : Urgency::backlog;
  if (cause == Seq::none) cause = start_->seq;

  bool is_subject = false;
  for (const auto& [name, entry] : kinds_) {
    const ActorKind& kind = *entry.first;
    if (kind.subject != &source) continue;
    is_subject = true;
    const Key actor_key(name, key.ns(), key.name());
    Actor* actor = roster_.find(actor_key);
    if (actor == nullptr && !kind.on_demand) actor = &roster_.enrol(kind, actor_key);
    if (actor == nullptr) continue;
    const bool is_new = has_new_spec(before, after);
    const bool is_wish = is_new || !after || (is_terminating(after->body) && !is_terminating(before->body));
    wake(*actor, cause, is_news && is_wish ? Urgency::fresh : urgency);
    if (kind.on_demand || !is_new) continue;
    for (Running& running : systems_) owe_declaration(*actor, running);
  }
  // Others hear of a subject from its actor, unless the source names topics for it.
  if (is_subject && source.topics == nullptr) return;

  const std::vector<std::string> now = topics_of(source, after);
  for (const std::string& topic : topics_of(source, before)) {
    if (std::find(now.begin(), now.end(), topic) == now.end()) publish(topic, old_place, {}, cause, urgency);
  }
  for (const std::string& topic : now) publish(topic, old_place, new_place, cause, urgency);
}

void Engine::on_completeness() {
  for (Running& running : systems_) {
    const bool ready =
        std::all_of(running.feeds.begin(), running.feeds.end(), [](const Feed* feed) { return feed->complete(); });
    if (std::exchange(running.ready, ready) == ready) continue;
    ready_systems_ ^= running.bit;
    running.was_ready = true;
    if (!ready) {
      // The list may bring users that nobody has heard of.
      router_.publish(declared_topic(*running.system), running.declared, {});
      shelf_.remove(std::exchange(running.declared, {}));
      continue;
    }
    roster_.for_each([&](Actor& actor) {
      if (!actor.has_news || (systems_of(*actor.kind) & running.bit) == 0) return;
      owe_declaration(actor, running);
      queue_if_able(actor);
    });
    declare_if_paid(running);
  }
}

void Engine::on_served(const Source& source, bool served) {
  Place& latest = served_[source.id];
  const Json body = Json::object({{"served", served}});
  if (latest && shelf_.get(latest)->body == body) return;
  const Fact record = ledger_.append({.type = RecordType::served, .topic = std::string(source.id), .body = body});
  const Place before = std::exchange(latest, shelf_.put(record));
  publish(source.served_topic(), before, latest, record->seq, Urgency::backlog);
  shelf_.remove(before);

  // CRDs may be uninstalled while we run, and installed again.
  for (const Running& running : systems_) {
    const auto may_have_objects = [&](const Feed* feed) {
      const auto found = served_.find(feed->source().id);
      return has_actors_for(*running.system, feed->source()) &&
             (found == served_.end() || shelf_.get(found->second)->body["served"].boolean());
    };
    if (has_actors_for(*running.system, source))
      set_absent(*running.system, std::none_of(running.feeds.begin(), running.feeds.end(), may_have_objects));
  }
}

void Engine::owe_declaration(Actor& actor, Running& running) {
  if ((systems_of(*actor.kind) & ~actor.owes & running.bit) == 0) return;
  actor.owes |= running.bit;
  ++running.owing;
}

void Engine::declare_if_paid(Running& running) {
  if (!running.ready || running.owing > 0) return;
  for (const Key& key : std::exchange(running.hesitant, {})) {
    if (Actor* actor = roster_.find(key)) wake(*actor, ledger_.last(), Urgency::fresh);
  }
  if (running.declared) return;
  tallies_.flush();
  const Fact record = ledger_.append({.type = RecordType::declared, .topic = std::string(running.system->name)});
  running.declared = shelf_.put(record);
  publish(declared_topic(*running.system), {}, running.declared, record->seq, Urgency::fresh);
}

void Engine::on_tally(const Key& key, Seq cause) {
  const ActorKind& kind = *kinds_.at(key.kind()).first;
  if (Actor* actor = roster_.find(key)) return wake(*actor, cause, Urgency::fresh);
  if (kind.on_demand && tallies_.journaled(key)) summon(kind, key, cause, Urgency::fresh);
}

void Engine::on_role_changed() {
  const bool leading = ports_.world.leading();
  const Fact role = ledger_.append({.type = RecordType::role, .body = Json::object({{"leading", leading}})});
  // What a standby withheld may still be needed.
  if (leading) roster_.for_each([&](Actor& actor) { wake(actor, role->seq, Urgency::backlog); });
}

void Engine::publish(const std::string& topic, Place before, Place after, Seq cause, Urgency urgency) {
  const std::set<ActorId>& audience = router_.publish(topic, before, after);
  if (audience.size() > max_fresh_audience) urgency = Urgency::backlog;
  const bool is_selective = topic.starts_with(selective_prefix);
  const Json old_body = is_selective && before ? shelf_.get(before)->body : Json();
  const Json new_body = is_selective && after ? shelf_.get(after)->body : Json();
  for (const ActorId id : audience) {
    if (!is_selective || change_concerns(old_body, new_body, roster_[id].key.name())) wake(roster_[id], cause, urgency);
  }
}

Actor& Engine::summon(const ActorKind& kind, const Key& key, Seq cause, Urgency urgency) {
  Actor& actor = roster_.enrol(kind, key);
  wake(actor, cause, urgency);
  return actor;
}

void Engine::wake(Actor& actor, Seq cause, Urgency urgency) {
  if (!std::exchange(actor.has_news, true)) {
    ++with_news_;
    actor.news_since = ports_.loop.uptime();
    // What follows from its own requests is as urgent as they were.
    if (!actor.deciding && actor.open.empty()) actor.urgency = urgency;
    ports_.telemetry.woken(actor.kind->name);
  }
  if (!actor.awaits_answers()) actor.urgency = std::max(actor.urgency, urgency);
  if (actor.causes.empty() || actor.causes.back() != cause) actor.causes.push_back(cause);
  queue_if_able(actor);
}

bool Engine::is_able(const Actor& actor) const {
  return actor.has_news && !actor.deciding && !actor.awaits_answers() &&
         (systems_of(*actor.kind) & ready_systems_) != 0;
}

void Engine::queue_if_able(Actor& actor) {
  if (!is_able(actor)) return;
  agenda_.add(actor.id, actor.urgency);
  dispatch_soon();
}

// Waits for the end of the loop's turn, so that events that came together make one decision.
void Engine::dispatch_soon() {
  if (dispatch_timer_ != TimerId::none) return;
  dispatch_timer_ = ports_.loop.after(0s, [this] {
    const Urgency offered = dispatch();
    dispatch_timer_ = TimerId::none;
    // A backlog always has more decisions on their way, so a sync does not wait for those.
    if (deciding_ == 0 || offered == Urgency::backlog) ledger_.hurry();
  });
}

Vitals Engine::vitals() const {
  return {.leading = ports_.world.leading(),
          .journal_writable = ledger_.writable(),
          .actors = roster_.size(),
          .objects = tables_.size(),
          .waiting_actors = with_news_,
          .deciding_actors = deciding_,
          .open_effects = open_requests_ + open_probes_,
          .journal_records = number(ledger_.last())};
}

}  // namespace reckon
