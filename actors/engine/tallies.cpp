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
  for (const auto& [actor, tally] : gathering_) loop_.cancel(tally.timer);
}

Tallies::Gathering& Tallies::gathering_for(const Key& actor) {
  const auto [position, is_new] = gathering_.try_emplace(actor);
  if (const Fact known = is_new ? shelf_.get(journaled(actor)) : nullptr) {
    for (const auto& [counter, count] : known->body.members()) position->second.sums.emplace(counter, count.integer());
  }
  return position->second;
}

void Tallies::change(const Key& actor, const Json& before, const Json& after, Seq cause, Duration delay) {
  Gathering& tally = gathering_for(actor);
  bool prompt = !journaled(actor) || delay == 0s;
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
  while (!gathering_.empty()) journal(gathering_.begin()->first);
}

void Tallies::flush(const Key& actor) {
  if (gathering_.contains(actor)) journal(actor);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): what holds the caller's key is destroyed here.
void Tallies::journal(Key actor) {
  const Json sums = latest(actor);
  Gathering gathered = std::move(gathering_.extract(actor).mapped());
  loop_.cancel(gathered.timer);
  const Place before = journaled(actor);
  if (before && shelf_.get(before)->body == sums) return;
  const Fact fact =
      ledger_.append({.type = RecordType::tally, .object = actor, .causes = std::move(gathered.causes), .body = sums});
  shelf_.remove(before);
  if (sums.empty()) {
    journaled_.erase(actor);
  } else {
    journaled_[actor] = shelf_.put(fact);
  }
  on_change_(actor, fact->seq);
}

Place Tallies::journaled(const Key& actor) const {
  const auto found = journaled_.find(actor);
  return found != journaled_.end() ? found->second : Place();
}

Json Tallies::latest(const Key& actor) const {
  if (const auto found = gathering_.find(actor); found != gathering_.end())
    return Members(found->second.sums.begin(), found->second.sums.end());
  const Fact known = shelf_.get(journaled(actor));
  return known ? known->body : Json::object();
}

}  // namespace reckon
