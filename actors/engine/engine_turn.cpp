// From a decision to its messages, timer and effects, and from their outcomes back to the actor.
#include <algorithm>

#include "actors/engine/engine.hpp"
#include "actors/engine/shadow.hpp"
#include "events/object.hpp"
#include "events/sensitivity.hpp"

namespace reckon {
namespace {

Telemetry::Verdict verdict_of(const Turn& turn) {
  const auto failed = [](const Fact& fact) {
    return fact->type == RecordType::outcome && fact->body["verb"].str() != name_of(Verb::read) &&
           !fact->body["result"] && fact->body["code"].integer() >= 400 && fact->body["code"].integer() != 409;
  };
  if (std::any_of(turn.view.outcomes.begin(), turn.view.outcomes.end(), failed)) return Telemetry::Verdict::error;
  return turn.decision.wake ? Telemetry::Verdict::requeue_after : Telemetry::Verdict::success;
}

bool saw_secrets(const View& view) {
  const auto is_marked = [](const Fact& fact) { return fact && is_sensitive(*fact); };
  return is_marked(view.subject) || std::any_of(view.facts.begin(), view.facts.end(), is_marked) ||
         std::any_of(view.outcomes.begin(), view.outcomes.end(), is_marked);
}

// Being woken costs more than deciding, so timers that are not due soon are let fire together.
Duration delay_until(Instant time, Instant now) {
  using Tick = std::chrono::duration<std::int64_t, std::ratio<1, 4>>;
  return (time - now < 2s || time - now > 1h ? time : Instant(std::chrono::ceil<Tick>(time))) - now;
}

Effect without_body(Effect effect) {
  effect.body = {};
  return effect;
}

}  // namespace

void Engine::on_turn(Turn turn) {
  Actor& actor = roster_[turn.actor];
  const Decision& decision = turn.decision;
  const bool acts = !decision.effects.empty() || !decision.notices.empty();
  const bool shadows = is_shadow(options_.settings);
  std::vector<Effect> performed;
  if (shadows) performed = shadow_reads(turn);
  const bool leads = acts && !shadows && ports_.world.leading();
  const bool withheld = !leads && (performed != decision.effects || !decision.notices.empty());
  Json note = withheld ? Json::object({{"withheld", true}}) : Json();
  if (!performed.empty()) note = note.with("provisional", true);
  if (leads) performed = decision.effects;
  const Fact record = ledger_.append({.type = RecordType::decision,
                                      .object = actor.key,
                                      .causes = std::exchange(actor.deciding_on, {}),
                                      .body = turn.record_body,
                                      .note = marked_if(saw_secrets(turn.view), note)});
  for (const Fact& fact : {turn.view.start, turn.view.subject}) ledger_.refer(fact);
  for (const Fact& fact : turn.view.facts) ledger_.refer(fact);
  for (const Fact& fact : turn.view.outcomes) ledger_.refer(fact);
  const Duration since = actor.deciding_since;
  ports_.telemetry.decided(actor.kind->name, verdict_of(turn), ports_.loop.uptime() - since - turn.took, turn.took);

  for (const Effect& effect : performed) {
    actor.open.push_back(without_body(effect));
    ++(is_probe(effect.verb) ? open_probes_ : open_requests_);
  }
  save(actor, shadows ? Json() : decision.memo);  // So that a real run on this journal does what was planned.
  set_timer(actor, decision.wake, turn.view.now, record->seq);
  if (const std::uint64_t said = turn.record_body.get("made.messages").hash(); std::exchange(actor.said, said) != said)
    send_messages(actor, decision.messages, record->seq);
  actor.deciding = false;
  --deciding_;
  for (Running& running : systems_) {
    if ((actor.paying & running.bit) != 0) --running.owing;
    declare_if_paid(running);
  }
  actor.paying = 0;

  const ActorKind& kind = *actor.kind;
  if (leads || !performed.empty()) {
    ledger_.when_synced([this, &kind, record, since, turn = std::move(turn), effects = std::move(performed)]() mutable {
      ports_.world.report(*record, turn, kind);
      for (Effect& effect : effects) perform(turn.actor, std::move(effect), record->seq, since);
    });
  } else {
    ports_.world.report(*record, turn, kind);
  }
  queue_if_able(actor);
  retire_if_idle(actor);
  dispatch_soon();
}

// With no decision to name as the cause, a withdrawal names the message that it ends.
void Engine::send_messages(Actor& actor, const Members& messages, Seq cause) {
  std::map<std::string, Place> earlier;
  for (const Place place : std::vector(actor.messages)) {
    const Fact message = shelf_.get(place);
    if (messages.contains(message->topic)) {
      earlier.emplace(message->topic, place);
    } else {
      send_message(actor, message->topic, place, {}, cause != Seq::none ? cause : message->seq);
    }
  }
  for (const auto& [topic, value] : messages) {
    const Place before = earlier[topic];
    if (!before || shelf_.get(before)->body != value) send_message(actor, topic, before, value, cause);
  }
}

void Engine::send_message(Actor& actor, const std::string& topic, Place before, const Json& value, Seq cause) {
  const Fact message = ledger_.append({.type = RecordType::message,
                                       .object = actor.key,
                                       .topic = topic,
                                       .causes = {cause},
                                       .body = value,
                                       .note = marked_if(needs_mark(value), {})});
  const Place after = value ? shelf_.put(message) : Place();
  if (before) std::erase(actor.messages, before);
  if (after) actor.messages.push_back(after);
  if (topic.starts_with(use_prefix)) {
    const Key used(topic.substr(use_prefix.size()));
    tallies_.change(used, before ? shelf_.get(before)->body : Json(), value, message->seq,
                    kinds_.at(used.kind()).first->tally_delay);
  } else {
    publish(topic, before, after, message->seq, actor.urgency);
  }
  shelf_.remove(before);
}

void Engine::set_timer(Actor& actor, std::optional<Instant> time, Instant decided_at, Seq cause) {
  if (std::exchange(actor.wake, time) == time) return;
  ports_.loop.cancel(std::exchange(actor.timer, TimerId::none));
  if (!time) return;
  const Instant now = std::max(ports_.loop.now(), decided_at);  // The clock may have been set back meanwhile.
  actor.timer = ports_.loop.after(delay_until(*time, now), [this, &actor, cause] {
    actor.wake.reset();
    actor.timer = TimerId::none;
    wake(actor, ledger_.append({.type = RecordType::timer, .object = actor.key, .causes = {cause}})->seq,
         Urgency::backlog);
  });
}

// An effect stays open in the checkpoint until a decision has seen its outcome.
void Engine::save(Actor& actor, const Json& memo) {
  Items open;
  for (const Effect& effect : actor.open) open.push_back(encode(effect));
  const Json entry = Json::object({{"memo", memo}, {"open", Json(open).unless_empty()}}).unless_empty();
  const std::uint64_t hash = entry ? entry.hash() : 0;
  if (std::exchange(actor.saved, hash) != hash) ledger_.save(std::string(actor_prefix) + actor.key.text(), entry);
}

void Engine::perform(ActorId id, Effect effect, Seq decision, Duration news_since) {
  bool stale = false;
  if (const Feed* feed = tables_.feed_for(effect.source, effect.target.ns())) {
    if (!effect.version.empty()) {
      const auto version = feed->version_for(effect.target, effect.version);
      stale = !version;
      effect.version = version.value_or("");
    }
    // If a read finds nothing, it is this object that has gone, and not one that is made meanwhile.
    if (const Fact known = effect.verb == Verb::read ? feed->find(effect.target) : nullptr)
      effect.uid = object_uid(known->body);
  }
  const auto done = [this, id, decision, effect = without_body(effect)](const Outcome& outcome,
                                                                        std::optional<Sighting> sighting) {
    --(is_probe(effect.verb) ? open_probes_ : open_requests_);
    Actor& actor = roster_[id];
    const bool is_list = effect.verb == Verb::list && outcome.ok();
    on_outcome(actor, effect, decision, is_list ? with_unheard(actor, effect, outcome) : outcome, std::move(sighting));
    dispatch_soon();
  };
  if (stale) return done({.verb = effect.verb, .target = effect.target, .code = Outcome::stale}, std::nullopt);
  if (is_write(effect.verb)) ports_.telemetry.write_sent(ports_.loop.uptime() - news_since);
  ports_.world.perform(effect, done);
}

void Engine::on_outcome(Actor& actor, const Effect& effect, Seq decision, Outcome outcome,
                        std::optional<Sighting> sighting) {
  Place answer;
  if (Feed* feed = tables_.feed_for(effect.source, effect.target.ns())) {
    // A refusal may quote what it refuses, and goes on into logs and memos.
    if (const Fact known = outcome.code >= 400 ? feed->find(effect.target) : nullptr; known && is_sensitive(*known))
      outcome.message = "the server's message is left out, since it may quote a Secret";
    if (sighting) {
      const bool selected = sighting->selected;
      answer = feed->answered(std::move(*sighting), decision);
      // The watch has since reported this object gone, and will not say so again.
      if (answer && selected && effect.verb == Verb::read && !feed->find(effect.target)) {
        shelf_.remove(std::exchange(answer, {}));
        outcome = {.verb = effect.verb, .target = effect.target, .message = "the watch has overtaken the answer"};
      }
    } else if (outcome.is_absence() || (outcome.ok() && effect.verb == Verb::remove)) {
      feed->gone(effect.target, effect.uid, decision);
    }
  }
  const Json note = answer ? Json::object({{"answer", number(shelf_.get(answer)->seq)}}) : Json();
  const Fact record = ledger_.append({.type = RecordType::outcome,
                                      .object = actor.key,
                                      .topic = effect.slot,
                                      .causes = {decision},
                                      .body = encode(outcome),
                                      .note = marked_if(needs_mark(outcome.result), note)});
  actor.outcomes.push_back(shelf_.put(record));
  if (answer) actor.outcomes.push_back(answer);
  wake(actor, record->seq, Urgency::backlog);
  std::erase_if(actor.open, [&](const Effect& open) { return open.slot == effect.slot; });
  if (actor.open.empty()) actor.open = std::vector<Effect>();  // Gives the room back.
  queue_if_able(actor);
}

// An object has been heard from if the watch has shown it as the list does, and its actor has decided since. What that
// actor declared is then in the asker's tally, once that is flushed.
Outcome Engine::with_unheard(const Actor& asker, const Effect& list, Outcome outcome) {
  const Feed* feed = tables_.feed_for(list.source, list.target.ns());
  std::size_t unheard = 0;
  for (const Json& live : outcome.result["items"].items()) {
    if (is_terminating(live)) continue;
    const Key key(list.target.kind(), list.target.ns(), object_name(live));
    const Fact known = feed != nullptr ? feed->find(key) : nullptr;
    const Actor* actor = roster_.find(key);
    const bool is_known = known && object_uid(known->body) == object_uid(live) &&
                          object_generation(known->body) == object_generation(live);
    if (!is_known || actor == nullptr || actor->has_news || actor->deciding) ++unheard;
  }
  tallies_.flush(asker.key);
  outcome.result = Json::object({{"unheard", unheard}});
  return outcome;
}

void Engine::retire_if_idle(Actor& actor) {
  if (actor.has_news || actor.deciding || !actor.open.empty()) return;
  if (actor.kind->on_demand ? tallies_.journaled(actor.key) != Place() : subject_of(actor) != nullptr) return;
  if (router_.has_subscribers(answer_topic(actor.key))) return;
  actor.deciding = true;  // So that what follows from its withdrawal does not retire it twice.
  subscribe(actor, {});
  send_messages(actor, {}, Seq::none);
  set_timer(actor, std::nullopt, {}, Seq::none);
  save(actor, {});
  if (actor.has_news) --with_news_;  // Of what followed from its withdrawal.
  roster_.retire(actor);
}

}  // namespace reckon
