// Steady use of a population: edits, pauses, resumptions, deletions and the creations that replace them.
#pragma once

#include "adapters/sim/load/population.hpp"
#include "adapters/sim/random.hpp"

namespace reckon::load {

// What it does depends on the seed alone, and never on how the controller keeps up. It goes round the places in one
// shuffled order, so that a subject has as long as possible between its edits.
class Churn {
 public:
  Churn(Driver& driver, Population& population, const Recipe::Traits& traits, std::uint64_t seed);

  // Sends `rate` edits a second, evenly, and leaves every place filled. Returns when the last edit was due.
  Duration play(double rate, Duration duration);

 private:
  void act(Duration due, bool is_last);

  Driver& driver_;
  Population& population_;
  const Recipe::Traits& traits_;
  sim::Random random_;
  std::vector<std::size_t> order_;
  std::size_t turn_ = 0;
  std::optional<std::size_t> vacancy_;
};

// How many edits a stretch has, and when the one at `index` is due after its start.
std::uint64_t edits_in(double rate, Duration duration);
Duration offset_of(std::uint64_t index, double rate);

}  // namespace reckon::load
