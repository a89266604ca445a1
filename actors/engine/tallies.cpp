#include "actors/engine/tallies.hpp"

#include <algorithm>

#include "actors/common/decision.hpp"

namespace reckon {
namespace {

// A lull of this part of the delay ends the gathering, so that a lone change is not kept waiting.
constexpr int lull_fraction = 10;

}  // namespace

Tallies::Tallies(Loop& loop, Ledger& ledger, Shelf& shelf, OnChange on_change)
    : loop_(loop), ledger_(ledger), shelf_(shelf), on_change_(std::move(on_change)) {}

Tallies::~Tallies() {
  for (const auto& [actor, tally] : tallies_) loop_.cancel(tally.timer);
}

void Tallies::change(const Key& actor, const Json& before, const Json& after, Seq cause, Duration delay) {
  Tally& tally = tallies_[actor];
  bool prompt = !tally.place || delay == 0s;
  const auto add = [&](const Json& counters, int sign) {
    for (const auto& [counter, count] : counters.members()) {
      const auto [sum, is_new] = tally.sums.try_emplace(std::string(counter));
      sum->second += sign * count.integer();
      prompt = prompt || ((is_new || sum->second == 0) && counter.starts_with(prompt_counter_mark));
      if (sum->second == 0) tally.sums.erase(sum);
    }
  };
  add(after, 1);
  add(before, -1);
  tally.causes.push_back(cause);
  if (prompt || tally.sums.empty()) return journal(actor);
  if (tally.timer == TimerId::none) tally.due = loop_.uptime() + delay;
  loop_.cancel(tally.timer);
  tally.timer =
      loop_.after(std::min(tally.due - loop_.uptime(), delay / lull_fraction), [this, actor] { journal(actor); });
}

void Tallies::flush() {
  std::vector<Key> gathering;
  for (const auto& [actor, tally] : tallies_) {
    if (tally.timer != TimerId::none) gathering.push_back(actor);
  }
  std::sort(gathering.begin(), gathering.end());
  for (Key& actor : gathering) journal(std::move(actor));
}

void Tallies::flush(const Key& actor) {
  const auto found = tallies_.find(actor);
  if (found != tallies_.end() && found->second.timer != TimerId::none) journal(actor);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the timer that holds the caller's key is cancelled here.
void Tallies::journal(Key actor) {
  const Json sums = latest(actor);
  Tally& tally = tallies_.at(actor);
  loop_.cancel(std::exchange(tally.timer, TimerId::none));
  std::vector<Seq> causes = std::exchange(tally.causes, {});
  if (tally.place && shelf_.get(tally.place)->body == sums) return;
  const Fact fact =
      ledger_.append({.type = RecordType::tally, .object = actor, .causes = std::move(causes), .body = sums});
  shelf_.remove(tally.place);
  if (sums.empty()) {
    tallies_.erase(actor);
  } else {
    tally.place = shelf_.put(fact);
  }
  on_change_(actor, fact->seq);
}

Place Tallies::journaled(const Key& actor) const {
  const auto found = tallies_.find(actor);
  return found != tallies_.end() ? found->second.place : Place();
}

Json Tallies::latest(const Key& actor) const {
  Members sums;
  if (const auto found = tallies_.find(actor); found != tallies_.end()) {
    sums.insert(found->second.sums.begin(), found->second.sums.end());
  }
  return sums;
}

}  // namespace reckon
