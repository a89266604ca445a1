#include "adapters/sim/load/report/series.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace reckon::load {
namespace {

std::optional<double> merged(std::span<const Point> points, double began, const Track& track) {
  constexpr double shortest_interval = 1e-6;
  std::optional<double> peak;
  double mean = 0;
  double covered = 0;
  for (const Point& point : points) {
    const double length = std::max(point.seconds - began, shortest_interval);
    began = point.seconds;
    const std::optional<double>& value = point.*track.value;
    if (!value || !std::isfinite(*value)) continue;
    peak = std::max(peak.value_or(*value), *value);
    covered += length;
    mean += (*value - mean) * (length / covered);
  }
  return track.keeps_peaks || !peak ? peak : mean;
}

// Decisions are read from the operator less often than the rest, so one interval gets those of the few before it.
std::vector<Point> with_even_decisions(std::vector<Point> series) {
  constexpr double longest_between_readings = 1.4;
  const auto start_of = [&](std::size_t index) { return index == 0 ? 0 : series[index - 1].seconds; };
  for (std::size_t last = 0; last < series.size(); ++last) {
    const double rate = series[last].decisions_per_second.value_or(0);
    const double end = series[last].seconds;
    std::size_t first = last;
    while (rate > 0 && first > 0 && series[first - 1].decisions_per_second == 0 &&
           end - start_of(first - 1) <= longest_between_readings)
      --first;
    if (first == last) continue;
    const double even = rate * (end - start_of(last)) / (end - start_of(first));
    for (std::size_t index = first; index <= last; ++index) series[index].decisions_per_second = even;
  }
  return series;
}

}  // namespace

std::vector<Point> thinned(const std::vector<Point>& sampled, std::size_t most) {
  const std::vector<Point> series = with_even_decisions(sampled);
  const std::size_t stride = (series.size() + most - 1) / most;
  std::vector<Point> result;
  for (std::size_t first = 0; first < series.size(); first += stride) {
    const auto points = std::span(series).subspan(first, std::min(stride, series.size() - first));
    const double began = first == 0 ? 0 : series[first - 1].seconds;
    Point& point = result.emplace_back(Point{.seconds = points.back().seconds});
    for (const Track& track : tracks) point.*track.value = merged(points, began, track);
  }
  return result;
}

}  // namespace reckon::load
