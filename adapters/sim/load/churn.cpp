#include "adapters/sim/load/churn.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reckon::load {
namespace {

// Of a hundred visits to a subject that is running. The rest are edits.
constexpr std::size_t replacements = 15;
constexpr std::size_t pauses = 20;

}  // namespace

std::uint64_t edits_in(double rate, Duration duration) {
  return static_cast<std::uint64_t>(std::max(1LL, std::llround(rate * to_seconds(duration))));
}

Duration offset_of(std::uint64_t index, double rate) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(static_cast<double>(index) / rate));
}

Churn::Churn(Driver& driver, Population& population, const Recipe::Traits& traits, std::uint64_t seed)
    : driver_(driver), population_(population), traits_(traits), random_(seed), order_(population.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  for (std::size_t i = order_.size(); i > 1; --i) std::swap(order_[i - 1], order_[random_.below(i)]);
}

Duration Churn::play(double rate, Duration duration) {
  const Duration began = driver_.now();
  const std::uint64_t edits = edits_in(rate, duration);
  Duration due{};
  for (std::uint64_t index = 0; index < edits || vacancy_; ++index) {
    due = began + offset_of(index, rate);
    driver_.pace(due);
    act(due, index + 1 >= edits);
  }
  return due;
}

void Churn::act(Duration due, bool is_last) {
  if (vacancy_) return population_.create(*std::exchange(vacancy_, std::nullopt), due);
  const std::size_t place = order_[turn_++ % order_.size()];
  const std::size_t draw = random_.below(100);
  if (population_.is_paused(place)) return population_.change(place, false, due);
  if (traits_.can_edit && (draw >= replacements || is_last))
    return population_.change(place, traits_.can_pause && draw < replacements + pauses, due);
  population_.remove(place);
  vacancy_ = place;
}

}  // namespace reckon::load
