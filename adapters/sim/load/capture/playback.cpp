#include "adapters/sim/load/capture/playback.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/object.hpp"

namespace reckon::load {
namespace {

constexpr Duration longest_wait_for_a_name = 30s;
constexpr Duration glance = 5ms;
constexpr std::uint8_t credit_for_an_edit = 32;

// A timing other than the recorded one may leave an object that the operator makes too, or lack one that it removes.
int harmless_code(const Edit& edit) { return edit.verb == Edit::Verb::create ? 409 : 404; }

Duration scaled(Duration time, double speed) { return std::chrono::duration_cast<Duration>(time / speed); }

}  // namespace

std::vector<std::string> Playback::kinds() const {
  std::set<std::string_view> kinds(recording_.kind->children.begin(), recording_.kind->children.end());
  for (const Role& role : all_roles()) {
    if (serves(&role, recording_.kind->system)) kinds.insert(role.kind);
  }
  return {kinds.begin(), kinds.end()};
}

void Playback::play(std::size_t /*index*/, ScenarioResult& result) {
  const double speed = shape_.speed.value_or(1);
  result.notes = recording_.notes;

  driver_.announce("Making what was there at the start", recording_.population.size());
  std::string_view kind;
  for (const Edit& edit : recording_.population) {
    if (std::exchange(kind, edit.key.kind()) != edit.key.kind()) driver_.drain();
    driver_.pace(driver_.now());
    send({.edit = edit}, {});
  }
  // What is right is known only of the end, so here it is enough that the operator has answered and come to rest.
  driver_.settle();

  judges_health_ = true;
  for (const auto& [key, entry] : subjects_) review(key, entry);
  const std::shared_ptr<Meter> meter = driver_.measure(scaled(recording_.edits.back().at, speed));
  driver_.announce("Playing the capture", recording_.edits.size());
  const auto record = [&](Duration busy_until) {
    result.figures = meter->figures(busy_until, recording_.subjects, driver_.empty_operator());
    result.series = meter->series();
  };
  std::size_t names_in_use = 0;
  try {
    for (const TimedEdit& timed : recording_.edits) {
      const Duration due = meter->began() + scaled(timed.at, speed);
      await_turn(timed.edit);
      if (timed.edit.verb == Edit::Verb::create && leaving_.contains(timed.edit.key)) ++names_in_use;
      driver_.pace(due);
      send(timed, due);
    }
    driver_.settle();
  } catch (...) {
    record(driver_.now());  // It does not count, but may show what went wrong.
    throw;
  }
  const Duration last_due = meter->began() + scaled(recording_.edits.back().at, speed);
  const Duration converged_at = std::max(converged_at_, last_due);
  record(std::max(driver_.busy_until(), converged_at));
  result.figures.set(Figure::time_to_converge, converged_at - last_due);
  if (names_in_use > 0) {
    result.notes.push_back(fmt::format("Creations that waited {} s in vain for their name to fall free: {}.",
                                       longest_wait_for_a_name / 1s, names_in_use));
  }
}

// Edits of one name must land in order, and a name can be used again only once it is free. All later edits wait too,
// since they may depend on this one. Their latency still counts from when they were due.
void Playback::await_turn(const Edit& edit) {
  if (sending_.contains(edit.key)) driver_.drain();
  if (edit.verb != Edit::Verb::create) return;
  const Duration limit = driver_.now() + longest_wait_for_a_name;
  while (leaving_.contains(edit.key) && driver_.now() < limit) driver_.sleep_until(driver_.now() + glance);
}

void Playback::send(const TimedEdit& timed, Duration due) {
  const Edit& edit = timed.edit;
  if (edit.verb == Edit::Verb::remove && present_.contains(edit.key)) leaving_.insert(edit.key);
  if (edit.key.kind() == recording_.kind->kind) {
    Entry& entry = subjects_[edit.key];
    // One that was being deleted when the record began is not in the load, and neither are its edits.
    entry.wanted = edit.verb == Edit::Verb::create || (entry.wanted && edit.verb == Edit::Verb::patch);
    entry.credit = credit_for_an_edit;
    entry.content = timed.content;
    if (timed.causes_write) entry.waits.push_back(due);
    // An edit that is undone before the operator sees it needs no write.
    if (edit.verb == Edit::Verb::patch && entry.content == entry.written_content) entry.waits.clear();
    review(edit.key, entry);
  }
  sending_.insert(edit.key);
  driver_.send({{edit, harmless_code(edit)}}, [this, key = edit.key] { sending_.erase(key); });
}

void Playback::see(const Sighting& sighting) {
  const Key& key = sighting.key;
  if (sighting.removed) {
    present_.erase(key);
    leaving_.erase(key);
  } else if (const auto& children = recording_.kind->children;
             std::find(children.begin(), children.end(), key.kind()) == children.end()) {
    present_.insert(key);
  }

  const auto found = subjects_.find(key);
  if (found == subjects_.end()) {
    const Json owner = controller_of(sighting.object);
    if (sighting.by_controller && owner) answer({owner["kind"].str(), key.ns(), owner["name"].str()});
    return;
  }
  if (sighting.by_controller) answer(key);
  Entry& entry = found->second;
  if (sighting.removed) entry.waits.clear();
  entry.present = !sighting.removed;
  entry.state = recording_.kind->state(sighting.object);
  entry.healthy = recording_.kind->is_healthy(sighting.object) && !is_terminating(sighting.object);
  if (entry.credit > 0) {
    --entry.credit;
    driver_.progressed();
  }
  review(key, entry);
}

void Playback::answer(const Key& subject) {
  const auto found = subjects_.find(subject);
  if (found == subjects_.end()) return;
  for (const Duration due : std::exchange(found->second.waits, {})) driver_.answered(due);
  found->second.written_content = found->second.content;
}

void Playback::review(const Key& key, const Entry& entry) {
  const bool is_lenient = !judges_health_ || recording_.excused.contains(key);
  const bool is_right = entry.wanted ? entry.present && (entry.healthy || (is_lenient && !entry.state.empty()))
                                     : !entry.present || is_lenient;
  if (!is_right) {
    unsettled_.insert(key);
  } else if (unsettled_.erase(key) != 0) {
    converged_at_ = driver_.now();
  }
}

std::vector<Verdict::Wrong> Playback::wrong(std::size_t most) const {
  std::vector<Key> keys(std::min(most, unsettled_.size()));
  std::partial_sort_copy(unsettled_.begin(), unsettled_.end(), keys.begin(), keys.end());
  std::vector<Verdict::Wrong> found;
  for (const Key& key : keys) {
    const Entry& entry = subjects_.at(key);
    std::string why = entry.state.empty() ? "it has no status" : fmt::format("its state is {}", entry.state);
    if (entry.wanted != entry.present) why = entry.wanted ? "it is missing" : "it was deleted, and is still there";
    found.push_back({key.text(), std::move(why)});
  }
  return found;
}

}  // namespace reckon::load
