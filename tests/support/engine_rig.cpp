#include "tests/support/engine_rig.hpp"

#include <algorithm>

#include "actors/engine/shadow.hpp"
#include "actors/engine/step.hpp"
#include "events/inquiry.hpp"
#include "events/merge_patch.hpp"

namespace reckon {
namespace {

constexpr int max_pumps = 20'000;

}  // namespace

EngineRig::EngineRig(const std::vector<const System*>& systems)
    : options{.systems = systems, .build = "test", .bytes_at_hand = 4096} {
  for (const System* system : systems)
    options.settings = apply_merge_patch(options.settings, default_settings(*system));
}

void EngineRig::start() {
  const std::shared_ptr<Workers> shadow = is_shadow(options.settings) ? make_shadow_workers(*this) : nullptr;
  Workers* workers = shadow ? shadow.get() : this;
  engine_ = std::make_unique<Engine>(options, EnginePorts{loop, journal, *workers, *this, telemetry_});
  // Turns pass through the shadow's workers, so the callback keeps them alive.
  if (shadow) on_turn_ = [shadow, pass = on_turn_](Turn turn) { pass(std::move(turn)); };
  for (const System* system : options.systems) {
    for (Feed* feed : engine_->feeds_of(*system)) {
      const auto is_its = [&](const Watch& watch) { return watch.feed == feed; };
      if (std::none_of(watches_.begin(), watches_.end(), is_its)) watches_.push_back({feed});
    }
  }
  run();
}

void EngineRig::discard() {
  engine_.reset();
  minds_.clear();
  views_.clear();
  watches_.clear();
  for (auto* queue : {&sent_, &applied_, &probes_}) queue->clear();
}

void EngineRig::stop() {
  engine_->flush();
  discard();
}

void EngineRig::crash() {
  discard();
  journal.lose_unsynced();
}

void EngineRig::run(Duration time) {
  pumps_ = 0;
  pump_soon();
  loop.advance(time);
}

void EngineRig::lead(bool leading) {
  leading_ = leading;
  if (engine_) engine_->on_role_changed();
}

void EngineRig::relist(std::string_view source_id) {
  for (Watch& watch : watches_) {
    if (watch.feed->source().id != source_id) continue;
    watch.feed->list_began();
    watch.open = false;
  }
}

void EngineRig::finish_probe(Outcome outcome) {
  const Request probe = probes_.at(0);
  probes_.pop_front();
  outcome.verb = probe.effect.verb;
  outcome.target = probe.effect.target;
  probe.done(std::move(outcome), std::nullopt);
}

std::vector<Fact> EngineRig::records(RecordType type, const Key& object) {
  if (engine_) engine_->flush();
  std::vector<Fact> found;
  for (const Fact& record : journal.records) {
    if (record->type == type && (object.empty() || record->object == object)) found.push_back(record);
  }
  return found;
}

std::vector<Seq> EngineRig::decisions_that_replay_differently() {
  std::map<std::string_view, const ActorKind*> kinds;
  for (const System* system : options.systems) {
    for (const ActorKind* kind : system->kinds) kinds[kind->name] = kind;
  }
  std::vector<Seq> different;
  for (const Fact& record : records(RecordType::decision)) {
    const View view = restore_view(*record, [&](Seq seq) { return journal.at(seq); });
    if (encode_made(step(*kinds.at(view.key.kind()), view)) != record->body["made"]) different.push_back(record->seq);
  }
  return different;
}

void EngineRig::perform(const Effect& effect, Done done) {
  if (reported_ > journal.last_synced()) throw std::logic_error(describe(effect) + " left before a sync");
  requests_.push_back(describe(effect));
  (is_probe(effect.verb) ? probes_ : sent_).push_back({effect, std::move(done)});
  pump_soon();
}

void EngineRig::report(const Record& record, const Turn& turn, const ActorKind& /*kind*/) {
  reported_ = record.seq;
  if (!record.note["withheld"])
    notices.insert(notices.end(), turn.decision.notices.begin(), turn.decision.notices.end());
}

void EngineRig::on_journal_health(const std::optional<std::string>& failure) {
  journal_failure = failure;
  pump_soon();
}

void EngineRig::deliver(ActorId actor, View view) {
  views_.emplace_back(actor, std::move(view));
  pump_soon();
}

void EngineRig::pump_soon() {
  if (!std::exchange(pump_due_, true)) loop.post([this] { pump(); });
}

// An answer and its echo come in different turns of the loop, so that the engine may act between them.
void EngineRig::pump() {
  pump_due_ = false;
  if (!engine_) return;
  if (++pumps_ > max_pumps) throw std::logic_error("the engine never comes to rest");
  if (!hold_turns) {
    for (auto& [actor, view] : std::exchange(views_, {})) on_turn_(minds_.at(actor).decide(std::move(view)));
  }
  const bool answering = !hold_answers && !applied_.empty();
  if (answering) {
    for (const Request& request : std::exchange(applied_, {})) answer(request);
    return pump_soon();
  }
  if (!echo_first) feed_watches();
  if (!hold_requests && !sent_.empty()) {
    for (Request& request : std::exchange(sent_, {})) {
      request.reply = cluster.apply(request.effect);
      applied_.push_back(std::move(request));
    }
    pump_soon();
  }
  if (echo_first) feed_watches();
}

void EngineRig::answer(const Request& request) {
  if (request.effect.source.empty() || is_inquiry(request.effect) || is_unwatched(request.effect))
    return request.done(request.reply.outcome, std::nullopt);
  const auto is_its = [&](const Watch& watch) { return watch.feed->source().id == request.effect.source; };
  const auto watch = std::find_if(watches_.begin(), watches_.end(), is_its);
  if (watch == watches_.end()) throw std::logic_error("no system has the source " + request.effect.source);
  request.done(request.reply.outcome, sight(watch->feed->source(), request.effect.target, request.reply.object));
}

void EngineRig::feed_watches() {
  for (Watch& watch : watches_) {
    Feed& feed = *watch.feed;
    if (hold_watches || held_sources.contains(feed.source().id)) continue;
    if (unserved.contains(feed.source().id)) {
      watch.open = false;
      feed.unserved();
    } else if (std::exchange(watch.open, true)) {
      catch_up(watch);
    } else if (feed.cursor().empty()) {
      list(watch);
    } else {
      watch.position = std::stoul(std::string(feed.cursor()));
      catch_up(watch);
      feed.caught_up();
    }
  }
}

void EngineRig::list(Watch& watch) const {
  Feed& feed = *watch.feed;
  feed.list_began();
  for (const Key& key : cluster.keys(feed.source().resource.kind)) {
    const std::optional<Sighting> sighting = sight(feed.source(), key, cluster.get(key));
    if (feed.covers(key.ns()) && sighting && sighting->selected) feed.listed(*sighting);
  }
  feed.list_ended(cluster.version());
  watch.position = cluster.history().size();
}

void EngineRig::catch_up(Watch& watch) const {
  Feed& feed = *watch.feed;
  while (watch.position < cluster.history().size() && feed.accepting()) {
    const FakeCluster::Change& change = cluster.history()[watch.position++];
    if (!feed.covers(change.key.ns())) continue;
    if (const auto after = sight(feed.source(), change.key, change.after); after && after->selected) {
      feed.changed(*after);
    } else if (auto before = sight(feed.source(), change.key, change.before); before && before->selected) {
      before->version = std::to_string(watch.position);
      feed.deleted(*before);
    }
  }
}

}  // namespace reckon
