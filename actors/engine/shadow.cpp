#include "actors/engine/shadow.hpp"

#include <algorithm>
#include <unordered_map>

#include "events/inquiry.hpp"

namespace reckon {
namespace {

std::vector<Seq> facts_of(const View& view) {
  std::vector<Seq> seqs{view.subject ? view.subject->seq : Seq::none};
  for (const Fact& fact : view.facts) seqs.push_back(fact->seq);
  return seqs;
}

// A decider notes that a create may have left, and would go looking for its result.
Json memo_without_creates(const Turn& turn) {
  Json memo = turn.decision.memo;
  for (const Effect& effect : turn.decision.effects) {
    if (effect.verb != Verb::create) continue;
    const Json slots = memo["slots"];
    memo = memo.with("own", turn.view.memo["own"])
               .with("slots", slots.with(effect.slot, slots[effect.slot].with("name", {})));
  }
  return memo;
}

bool is_posted(const Effect& effect) { return effect.source == review_source || effect.source == identity_source; }

class ShadowWorkers final : public Workers {
 public:
  explicit ShadowWorkers(Workers& workers) : workers_(workers) {}

  void connect(std::function<void(Turn)> on_turn) override {
    workers_.connect([this, on_turn = std::move(on_turn)](Turn turn) {
      const bool waits = turn.decision.wake || !shadow_reads(turn).empty();
      if (waits) waiting_[turn.actor] = {facts_of(turn.view), memo_without_creates(turn)};
      on_turn(std::move(turn));
    });
  }

  void spawn(ActorId actor, Mind mind) override { workers_.spawn(actor, std::move(mind)); }

  void deliver(ActorId actor, View view) override {
    const auto kept = waiting_.extract(actor);
    const bool goes_on = kept && kept.mapped().facts == facts_of(view);
    view.memo = goes_on ? kept.mapped().memo.or_else(Json::object()) : Json::object();
    workers_.deliver(actor, std::move(view));
  }

  void retire(ActorId actor) override {
    waiting_.erase(actor);
    workers_.retire(actor);
  }

 private:
  struct Waiting {
    std::vector<Seq> facts;
    Json memo;
  };

  Workers& workers_;
  std::unordered_map<ActorId, Waiting> waiting_;
};

}  // namespace

std::vector<Effect> shadow_reads(const Turn& turn) {
  const std::vector<Effect>& effects = turn.decision.effects;
  const auto writes = [](const Effect& effect) { return is_write(effect.verb); };
  if (!turn.view.outcomes.empty() && std::any_of(effects.begin(), effects.end(), writes)) return {};
  // A decider that lacks one of its answers asks for all of them again, so the other reads would never end.
  if (std::any_of(effects.begin(), effects.end(), is_posted)) return {};
  std::vector<Effect> reads;
  for (const Effect& effect : effects) {
    if (effect.verb == Verb::create) {
      reads.push_back({.slot = effect.slot, .verb = Verb::read, .source = effect.source, .target = effect.target});
    } else if (!is_write(effect.verb) && !is_probe(effect.verb)) {
      reads.push_back(effect);
    }
  }
  return reads;
}

std::unique_ptr<Workers> make_shadow_workers(Workers& workers) { return std::make_unique<ShadowWorkers>(workers); }

}  // namespace reckon
