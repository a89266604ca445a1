// From a woken actor to the view that it decides on.
#include <algorithm>
#include <cassert>
#include <tuple>

#include "actors/engine/engine.hpp"

namespace reckon {
namespace {

// Limits on decisions and requests under way. Deciding later, on newer facts, is cheaper than queueing requests, and
// the room that the less urgent leave is what lets a fresh change go at once.
constexpr std::size_t max_busy_for_backlog = 16;
constexpr std::size_t max_busy_for_routine = 24;
constexpr std::size_t max_busy = 64;
constexpr int max_want_rounds = 16;

bool is_declaration(const Fact& fact) { return fact->type == RecordType::declared; }

bool is_roll_call(const Fact& fact) {
  return fact->type == RecordType::outcome && fact->body["verb"].str() == name_of(Verb::list);
}

Urgency least_with_room(std::size_t busy) {
  if (busy < max_busy_for_backlog) return Urgency::backlog;
  return busy < max_busy_for_routine ? Urgency::routine : Urgency::fresh;
}

}  // namespace

Urgency Engine::dispatch() {
  Urgency most = Urgency::backlog;
  while (!draining_ && ledger_.writable() && deciding_ + open_requests_ < max_busy) {
    const auto id = agenda_.take(least_with_room(deciding_ + open_requests_));
    if (!id) break;
    Actor& actor = roster_[*id];
    // An actor may have been queued again, or its system may have begun a list, while it was offered or waiting.
    if (!is_able(actor)) continue;
    most = std::max(most, actor.urgency);
    offer(actor);
  }
  return most;
}

void Engine::offer(Actor& actor) {
  View view{.key = actor.key, .now = ports_.loop.now(), .start = start_, .subject = subject_of(actor)};
  Wants wants{.tally = true};  // What it wants may depend on its tally.
  view.facts = gather(actor, wants);
  for (int round = 0;; ++round) {
    assert(round < max_want_rounds && "an actor's wants never settle");
    wants = actor.kind->wants(view);
    const bool changed = subscribe(actor, wants);
    if (changed || (!wants.tally && tallies_.journaled(actor.key))) view.facts = gather(actor, wants);
    if (!changed) break;
  }
  if (hurries_answers(actor)) return;  // They will wake it again.

  for (const Place place : std::exchange(actor.outcomes, {})) {
    view.outcomes.push_back(shelf_.get(place));
    shelf_.remove(place);
  }
  if (wants.all_declared && hesitates(actor, view.outcomes)) std::erase_if(view.facts, is_declaration);
  for (const Effect& effect : actor.open) view.open.push_back(effect.slot);
  actor.has_news = false;
  --with_news_;
  actor.deciding = true;
  ++deciding_;
  actor.paying = std::exchange(actor.owes, 0);
  actor.deciding_on = std::exchange(actor.causes, {});
  actor.deciding_since = actor.news_since;
  ports_.workers.deliver(actor.id, std::move(view));
}

// Returns whether an actor that it asks has yet to answer. That one may be far back in the backlog of a start.
bool Engine::hurries_answers(const Actor& actor) {
  bool waits = false;
  for (Router::Subscription subscription : actor.subscriptions) {
    if (!subscription->second.facts.empty() || !subscription->first.starts_with(answer_prefix)) continue;
    waits = true;
    Actor* asked = roster_.find(Key(subscription->first.substr(answer_prefix.size())));
    // An asker that is no more urgent changes nothing, so actors that wait for each other come to rest.
    if (asked == nullptr || !asked->has_news || asked->urgency >= actor.urgency) continue;
    asked->urgency = actor.urgency;
    queue_if_able(*asked);
  }
  return waits;
}

// Returns whether the subscriptions have changed.
bool Engine::subscribe(Actor& actor, const Wants& wants) {
  std::vector<std::string> topics = wants.topics;
  for (const Key& asked : wants.asks) topics.push_back(answer_topic(asked));
  for (const Running& running : systems_) {
    if (wants.all_declared && (systems_of(*actor.kind) & running.bit) != 0)
      topics.push_back(declared_topic(*running.system));
  }
  std::sort(topics.begin(), topics.end());
  topics.erase(std::unique(topics.begin(), topics.end()), topics.end());
  const auto is_named = [](Router::Subscription subscription, const std::string& topic) {
    return subscription->first == topic;
  };
  if (std::equal(actor.subscriptions.begin(), actor.subscriptions.end(), topics.begin(), topics.end(), is_named))
    return false;

  const std::vector<Router::Subscription> before = std::exchange(actor.subscriptions, {});
  actor.subscriptions.reserve(topics.size());
  for (const std::string& topic : topics) actor.subscriptions.push_back(router_.subscribe(topic, actor.id));
  for (const Key& asked : wants.asks) {
    if (roster_.find(asked) == nullptr)
      summon(*kinds_.at(asked.kind()).first, asked, actor.causes.back(), actor.urgency);
  }
  for (Router::Subscription subscription : before) {
    const std::string topic = subscription->first;
    if (std::binary_search(topics.begin(), topics.end(), topic)) continue;
    router_.unsubscribe(subscription, actor.id);
    if (!topic.starts_with(answer_prefix)) continue;
    if (Actor* asked = roster_.find(Key(topic.substr(answer_prefix.size())))) retire_if_idle(*asked);
  }
  return true;
}

std::vector<Fact> Engine::gather(const Actor& actor, const Wants& wants) {
  std::vector<Fact> facts;
  facts.reserve(2 * actor.subscriptions.size() + 1);
  for (Router::Subscription subscription : actor.subscriptions) {
    for (const Place place : subscription->second.facts) facts.push_back(shelf_.get(place));
  }
  if (!is_tally_whole(*actor.kind)) std::erase_if(facts, is_declaration);
  if (const Place tally = wants.tally ? tallies_.journaled(actor.key) : Place()) facts.push_back(shelf_.get(tally));
  std::sort(facts.begin(), facts.end(),
            [](const Fact& a, const Fact& b) { return std::tie(a->topic, a->object) < std::tie(b->topic, b->object); });
  const auto is_same = [](const Fact& a, const Fact& b) { return a->seq == b->seq; };
  facts.erase(std::unique(facts.begin(), facts.end(), is_same), facts.end());
  return facts;
}

// An actor whose last user has gone may have a new one that has been observed but has not decided yet. Until that is
// known, its tally does not count as whole. One that lives on demand would retire meanwhile, so it calls the roll,
// and hesitates only over the answer: a user may have come since the server made that list.
bool Engine::hesitates(const Actor& actor, const std::vector<Fact>& outcomes) {
  const bool is_about_to_release = actor.kind->on_demand ? std::any_of(outcomes.begin(), outcomes.end(), is_roll_call)
                                                         : !tallies_.journaled(actor.key);
  if (!is_about_to_release) return false;
  for (Running& running : systems_) {
    const std::size_t own = (actor.owes & running.bit) != 0 ? 1 : 0;
    if ((systems_of(*actor.kind) & running.bit) == 0 || !running.declared || running.owing == own) continue;
    running.hesitant.insert(actor.key);
    return true;
  }
  return false;
}

// Systems may share a kind, and then the users of any of them count.
bool Engine::is_tally_whole(const ActorKind& kind) const {
  return std::all_of(systems_.begin(), systems_.end(), [&](const Running& running) {
    return running.declared || running.absent || (systems_of(kind) & running.bit) == 0;
  });
}

Fact Engine::subject_of(const Actor& actor) {
  return actor.kind->subject != nullptr ? tables_.find(*actor.kind->subject, actor.key.ns(), actor.key.name())
                                        : nullptr;
}

}  // namespace reckon
