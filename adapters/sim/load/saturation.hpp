// The search for the highest rate that keeps a limit.
#pragma once

#include <optional>
#include <vector>

#include "adapters/sim/load/report/result.hpp"

namespace reckon::load {

inline constexpr double highest_rate_tried = 100'000;  // Edits a second.
inline constexpr double lowest_rate_tried = 1;

// Any faster, and an object would get its next edit, or be deleted, before a wait beyond the limit could show.
double rate_ceiling(std::uint64_t objects, Duration limit);

// Doubles or halves from `first` until one rate is kept and one is not, then bisects until those are within a tenth of
// each other. Never goes above `ceiling`. Gives nothing when the search is over.
std::optional<double> next_rate(double first, double ceiling, const std::vector<Step>& tried);

}  // namespace reckon::load
