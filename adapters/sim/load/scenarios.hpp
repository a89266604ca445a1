// The synthetic load: scenarios that are played one after another on one population.
#pragma once

#include <array>

#include "adapters/sim/load/load.hpp"
#include "adapters/sim/load/recipe.hpp"

namespace reckon::load {

enum class Scenario : std::uint8_t { burst, churn, fan_out, claim_deletion, restart, saturate };
inline constexpr std::array<std::string_view, 6> scenario_names{"burst",          "churn",   "fan-out",
                                                                "claim-deletion", "restart", "saturate"};
constexpr std::string_view name_of(Scenario scenario) { return scenario_names.at(static_cast<std::size_t>(scenario)); }

// Every shape has the same count and seed. Those of churn and saturate have a rate and a duration, and saturate's a
// limit. A burst with no rate is due all at once.
struct Act {
  Scenario scenario{};
  Shape shape;
};

// Only the first act may be a burst; with any other, the population is made first, and is not measured.
// The driver and the recipe must last as long as the load.
std::unique_ptr<Load> synthetic_load(Driver& driver, const Recipe& recipe, std::vector<Act> acts);

}  // namespace reckon::load
