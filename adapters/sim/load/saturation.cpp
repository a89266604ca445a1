#include "adapters/sim/load/saturation.hpp"

#include <algorithm>
#include <cmath>

namespace reckon::load {

double rate_ceiling(std::uint64_t objects, Duration limit) {
  return std::clamp(static_cast<double>(objects) / (2 * to_seconds(limit)), lowest_rate_tried, highest_rate_tried);
}

std::optional<double> next_rate(double first, double ceiling, const std::vector<Step>& tried) {
  constexpr double precision = 1.1;
  std::optional<double> kept;
  std::optional<double> missed;
  for (const Step& step : tried) (step.kept ? kept : missed) = step.rate;  // Each step narrows one side.

  if (kept && missed) return *missed > *kept * precision ? std::optional(std::sqrt(*kept * *missed)) : std::nullopt;
  if (kept) return *kept < ceiling ? std::optional(std::min(*kept * 2, ceiling)) : std::nullopt;
  if (missed) return *missed / 2 >= lowest_rate_tried ? std::optional(*missed / 2) : std::nullopt;
  return std::min(first, ceiling);
}

}  // namespace reckon::load
