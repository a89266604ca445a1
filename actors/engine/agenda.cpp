#include "actors/engine/agenda.hpp"

namespace reckon {
namespace {

constexpr int max_fresh_in_a_row = 3;

}  // namespace

std::optional<Urgency>& Agenda::place_of(ActorId actor) {
  const auto index = static_cast<std::size_t>(actor);
  if (index >= places_.size()) {
    places_.resize(index + 1);
    in_backlog_.resize(index + 1);
  }
  return places_[index];
}

void Agenda::add(ActorId actor, Urgency urgency) {
  std::optional<Urgency>& place = place_of(actor);
  if (place && *place >= urgency) return;
  if (!place) ++size_;
  place = urgency;
  if (urgency == Urgency::fresh) return fresh_.push_back(actor);
  if (!in_backlog_[static_cast<std::size_t>(actor)]) backlog_.push_back(actor);
  in_backlog_[static_cast<std::size_t>(actor)] = true;
}

std::optional<ActorId> Agenda::take_from(Urgency urgency) {
  std::deque<ActorId>& queue = urgency == Urgency::fresh ? fresh_ : backlog_;
  while (!queue.empty()) {
    const ActorId actor = queue.front();
    queue.pop_front();
    if (urgency == Urgency::backlog) in_backlog_[static_cast<std::size_t>(actor)] = false;
    if (place_of(actor) != urgency) continue;
    place_of(actor).reset();
    --size_;
    fresh_in_a_row_ = urgency == Urgency::fresh ? std::min(fresh_in_a_row_ + 1, max_fresh_in_a_row) : 0;
    return actor;
  }
  return std::nullopt;
}

std::optional<ActorId> Agenda::take(bool spare_room) {
  if (fresh_in_a_row_ == max_fresh_in_a_row) {
    if (const auto actor = take_from(Urgency::backlog)) return actor;
  }
  if (const auto actor = take_from(Urgency::fresh)) return actor;
  return spare_room ? take_from(Urgency::backlog) : std::nullopt;
}

}  // namespace reckon
