#include "tests/support/story.hpp"

#include <algorithm>
#include <tuple>

#include "actors/engine/step.hpp"
#include "events/lookup.hpp"

namespace reckon {
namespace {

constexpr int max_want_rounds = 16;
constexpr int max_decisions = 50;

bool is_request(const Effect& effect) { return !is_probe(effect.verb); }

}  // namespace

Story::Story(const System& system, Key actor)
    : key(std::move(actor)), settings(default_settings(system)), system_(&system) {
  for (const ActorKind* kind : system.kinds) {
    if (kind->name == key.kind()) kind_ = kind;
  }
  if (kind_ == nullptr) throw std::logic_error("the system has no actor for " + key.text());
}

const Source& Story::source_of(const Effect& effect) const {
  for (const Source* source : system_->sources(settings)) {
    if (source->id == effect.source) return *source;
  }
  throw std::logic_error("the system has no source " + effect.source);
}

Fact Story::record(Record record) {
  record.seq = seq_ = next(seq_);
  record.time = now;
  return std::make_shared<const Record>(std::move(record));
}

Fact Story::record(RecordType type, const Source& source, const Sighting& sighting) {
  return record({.type = type,
                 .object = sighting.key,
                 .topic = std::string(source.id),
                 .body = sighting.body,
                 .note = Json::object({{"version", sighting.version}, {"writer", sighting.writer}})});
}

Fact Story::learn(const Source& source, const Sighting& sighting) {
  Known& known = known_[source.topic(sighting.key)];
  const bool same = known.fact && known.fact->body == sighting.body;
  known = {&source, same ? known.fact : record(RecordType::observation, source, sighting), sighting.version};
  return known.fact;
}

void Story::watch() {
  std::erase_if(known_, [&](const auto& entry) {
    const Key& target = entry.second.fact->object;
    return !is_watched(sight(*entry.second.source, target, cluster.get(target)));
  });
  for (const Source* source : system_->sources(settings)) {
    for (const Key& target : cluster.keys(source->resource.kind)) {
      const std::optional<Sighting> sighting = sight(*source, target, cluster.get(target));
      if (is_watched(sighting)) learn(*source, *sighting);
    }
  }
}

std::vector<Fact> Story::gather(const Wants& wants) {
  std::vector<Fact> facts;
  for (const auto& [own_topic, known] : known_) {
    const auto topics = known.source->topics != nullptr ? known.source->topics(known.fact->body) : Requests{own_topic};
    if (std::find_first_of(topics.begin(), topics.end(), wants.topics.begin(), wants.topics.end()) != topics.end())
      facts.push_back(known.fact);
  }
  for (const Key& asked : wants.asks) {
    if (!answers_.contains(asked)) throw std::logic_error("it has not heard from " + asked.text());
    facts.push_back(
        record({.type = RecordType::message, .object = asked, .topic = answer_topic(asked), .body = answers_[asked]}));
  }
  if (wants.tally && !tally.empty()) facts.push_back(record({.type = RecordType::tally, .object = key, .body = tally}));
  if (wants.all_declared && all_declared)
    facts.push_back(record({.type = RecordType::declared, .topic = std::string(system_->name)}));
  std::sort(facts.begin(), facts.end(),
            [](const Fact& a, const Fact& b) { return std::tie(a->topic, a->object) < std::tie(b->topic, b->object); });
  return facts;
}

const Decision& Story::decide() {
  if (std::any_of(open_.begin(), open_.end(), is_request)) throw std::logic_error("its requests are still open");
  if (watching) watch();
  View view{.key = key,
            .now = now,
            .start = record({.type = RecordType::start, .body = Json::object({{"settings", settings}})})};
  if (const Source* source = kind_->subject) {
    const auto found = known_.find(source->topic({source->resource.kind, key.ns(), key.name()}));
    if (found != known_.end()) view.subject = found->second.fact;
  }
  for (int round = 0; round < max_want_rounds; ++round) {
    const std::size_t before = view.facts.size();
    view.facts = gather(kind_->wants(view));
    if (view.facts.size() == before) break;
  }
  // As in the engine, `wants` sees none of these.
  view.outcomes = std::exchange(outcomes_, {});
  view.memo = memo;
  for (const Effect& probe : open_) view.open.push_back(probe.slot);
  last_ = step(*kind_, view);
  memo = last_.memo;
  open_.insert(open_.end(), last_.effects.begin(), last_.effects.end());
  notices.insert(notices.end(), last_.notices.begin(), last_.notices.end());
  return last_;
}

std::vector<Effect> Story::take_requests() {
  std::vector<Effect> requests;
  std::copy_if(open_.begin(), open_.end(), std::back_inserter(requests), is_request);
  std::erase_if(open_, is_request);
  return requests;
}

FakeCluster::Reply Story::apply(Effect effect) {
  if (is_lookup(effect)) return cluster.apply(effect);
  const auto found = known_.find(source_of(effect).topic(effect.target));
  if (found != known_.end() && found->second.fact->note["version"].str() == effect.version)
    effect.version = found->second.version;
  return cluster.apply(effect);
}

void Story::answer(const Effect& effect, const FakeCluster::Reply& reply) {
  Outcome outcome = reply.outcome;
  outcome.verb = effect.verb;
  outcome.target = effect.target;
  Fact object;
  if (is_request(effect) && !is_lookup(effect)) {
    const Source& source = source_of(effect);
    if (const auto sighting = sight(source, effect.target, reply.object); sighting && sighting->body) {
      object = sighting->selected ? learn(source, *sighting) : record(RecordType::answer, source, *sighting);
    } else if (outcome.ok() || outcome.is_absence()) {
      known_.erase(source.topic(effect.target));
    }
  }
  outcomes_.push_back(record({.type = RecordType::outcome,
                              .object = key,
                              .topic = effect.slot,
                              .body = encode(outcome),
                              .note = Json::object({{"answer", object ? Json(number(object->seq)) : Json()}})}));
  if (object) outcomes_.push_back(object);
}

void Story::succeed() {
  for (const Effect& effect : take_requests()) answer(effect, apply(effect));
}

void Story::fail(const Outcome& outcome) {
  for (const Effect& effect : take_requests()) answer(effect, {.outcome = outcome});
}

void Story::lose_answers() {
  for (const Effect& effect : take_requests()) {
    apply(effect);
    answer(effect, {});
  }
}

void Story::finish_probe(const Outcome& outcome) {
  const auto probe = std::find_if_not(open_.begin(), open_.end(), is_request);
  if (probe == open_.end()) throw std::logic_error("no probe is open");
  answer(*probe, {.outcome = outcome});
  open_.erase(probe);
}

Requests Story::settle() {
  Requests requests;
  succeed();
  for (int count = 0; count < max_decisions; ++count) {
    const std::vector<Effect>& effects = decide().effects;
    for (const Effect& effect : effects) requests.push_back(describe(effect));
    if (std::none_of(effects.begin(), effects.end(), is_request)) return requests;
    succeed();
  }
  throw std::logic_error("it never settles, and goes on to " + requests.back());
}

Requests Story::wait(Duration time) {
  const Instant end = now + time;
  Requests requests = settle();
  while (last_.wake && *last_.wake <= end) {
    if (*last_.wake <= now) throw std::logic_error("it asks to be woken at once, which would spin");
    now = *last_.wake;
    for (std::string& request : settle()) requests.push_back(std::move(request));
  }
  now = end;
  return requests;
}

void Story::restart() {
  memo = {};
  open_.clear();
  outcomes_.clear();
  known_.clear();
}

}  // namespace reckon
