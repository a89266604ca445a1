#include "adapters/sim/load/saturation.hpp"

#include <algorithm>
#include <cmath>

namespace reckon::load {

std::optional<double> next_rate(double first, const std::vector<Step>& tried) {
  constexpr double precision = 1.1;
  std::optional<double> kept;
  std::optional<double> missed;
  for (const Step& step : tried) (step.kept ? kept : missed) = step.rate;  // Each step narrows one side.

  if (kept && missed) return *missed > *kept * precision ? std::optional(std::sqrt(*kept * *missed)) : std::nullopt;
  if (kept) return *kept < highest_rate_tried ? std::optional(std::min(*kept * 2, highest_rate_tried)) : std::nullopt;
  if (missed) return *missed / 2 >= lowest_rate_tried ? std::optional(*missed / 2) : std::nullopt;
  return first;
}

}  // namespace reckon::load
