#include "actors/engine/agenda.hpp"

namespace reckon {
namespace {

constexpr int max_passed_over = 3;

}  // namespace

void Agenda::add(ActorId actor, Urgency urgency) {
  const auto index = static_cast<std::size_t>(actor);
  if (index >= places_.size()) {
    places_.resize(index + 1);
    for (Queue& queue : queues_) queue.has_entry.resize(index + 1);
  }
  std::optional<Urgency>& place = places_[index];
  if (place && *place >= urgency) return;
  if (!place) ++size_;
  place = urgency;
  Queue& queue = queues_[static_cast<std::size_t>(urgency)];
  if (!queue.has_entry[index]) queue.entries.push_back(actor);
  queue.has_entry[index] = true;
}

std::optional<ActorId> Agenda::take_from(std::size_t level) {
  Queue& queue = queues_[level];
  while (!queue.entries.empty()) {
    const ActorId actor = queue.entries.front();
    const auto index = static_cast<std::size_t>(actor);
    queue.entries.pop_front();
    queue.has_entry[index] = false;
    if (places_[index] != static_cast<Urgency>(level)) continue;
    places_[index].reset();
    --size_;
    queue.passed_over = 0;
    for (std::size_t lower = 0; lower < level; ++lower)
      queues_[lower].passed_over = std::min(queues_[lower].passed_over + 1, max_passed_over);
    return actor;
  }
  return std::nullopt;
}

std::optional<ActorId> Agenda::take(Urgency least) {
  for (std::size_t level = 0; level < queues_.size(); ++level) {
    if (queues_[level].passed_over < max_passed_over) continue;
    if (const auto actor = take_from(level)) return actor;
  }
  for (std::size_t level = queues_.size(); level > static_cast<std::size_t>(least); --level) {
    if (const auto actor = take_from(level - 1)) return actor;
  }
  return std::nullopt;
}

}  // namespace reckon
