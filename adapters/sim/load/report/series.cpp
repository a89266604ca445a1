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

}  // namespace

std::vector<Point> thinned(const std::vector<Point>& series, std::size_t most) {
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
