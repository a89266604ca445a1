// The quantities that are followed over time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "adapters/sim/load/report/result.hpp"

namespace reckon::load {

enum class Panel : std::uint8_t { throughput, latency, memory, journal };

struct Track {
  std::optional<double> Point::*value;
  std::string_view name;  // In JSON.
  std::string_view label;
  Panel panel;
  bool keeps_peaks;  // When intervals are merged: their highest value, rather than their mean.
};

inline constexpr auto tracks = std::to_array<Track>({
    {&Point::events_per_second, "events_per_second", "events", Panel::throughput, false},
    {&Point::decisions_per_second, "decisions_per_second", "decisions", Panel::throughput, false},
    {&Point::writes_per_second, "writes_per_second", "writes", Panel::throughput, false},
    {&Point::edits_per_second, "edits_per_second", "edits", Panel::throughput, false},
    {&Point::latency_p50_seconds, "latency_p50_seconds", "p50", Panel::latency, false},
    {&Point::latency_p99_seconds, "latency_p99_seconds", "p99", Panel::latency, true},
    {&Point::resident_bytes, "resident_bytes", "resident", Panel::memory, true},
    {&Point::journal_bytes, "journal_bytes", "on disk", Panel::journal, true},
});

// At most `most` points, each of which merges neighbouring intervals. Means are weighted by the intervals' lengths.
// Values that are not finite are left out, and decisions are spread over the time since they were last read.
std::vector<Point> thinned(const std::vector<Point>& sampled, std::size_t most);

}  // namespace reckon::load
