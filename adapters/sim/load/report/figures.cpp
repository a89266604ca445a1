#include "adapters/sim/load/report/figures.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace reckon::load {
namespace {

using enum Figure;
using enum Unit;
using enum Better;

constexpr auto descriptions = std::to_array<Description>({
    {objects, "objects", "Throughput", "Objects", number, neither},
    {edits, "edits", "Throughput", "Edits", number, neither},
    {events, "events", "Throughput", "Events", number, neither},
    {events_per_second, "events_per_second", "Throughput", "Events a second", per_second, neither},
    {decisions, "decisions", "Throughput", "Decisions", number, lower},
    {decisions_per_second, "decisions_per_second", "Throughput", "Decisions a second", per_second, neither},
    {time_to_converge, "time_to_converge_seconds", "Throughput", "Time to converge", seconds, lower},

    {latency_p50, "latency_p50_seconds", "Latency", "Event to write, p50", seconds, lower},
    {latency_p99, "latency_p99_seconds", "Latency", "Event to write, p99", seconds, lower},
    {latency_p999, "latency_p999_seconds", "Latency", "Event to write, p99.9", seconds, lower},
    {latency_max, "latency_max_seconds", "Latency", "Event to write, longest", seconds, lower},
    {latency_count, "latency_count", "Latency", "Writes timed", number, neither},
    {driver_lag, "driver_lag_seconds", "Latency", "The driver's longest lag", seconds, neither},

    {first_write_idle, "first_write_idle_seconds", "Response", "First write, when idle", seconds, lower},
    {first_write_in_fan_out, "first_write_in_fan_out_seconds", "Response", "First write, in a fan-out", seconds, lower},
    {first_write_after_restart, "first_write_after_restart_seconds", "Response", "First write, after a restart",
     seconds, lower},
    {claim_to_decisions, "claim_to_decisions_seconds", "Response", "Claim's deletion to decisions", seconds, lower},
    {restart_to_ready, "restart_to_ready_seconds", "Response", "Restart to ready", seconds, lower},
    {restart_writes, "restart_writes", "Response", "Writes after the restart", number, lower},
    {highest_rate, "highest_rate_per_second", "Response", "Highest rate within the p99", per_second, higher},

    {cpu, "cpu_seconds", "CPU", "In all", seconds, lower},
    {cpu_per_event, "cpu_per_event_seconds", "CPU", "Per event", seconds, lower},
    {cpu_per_object, "cpu_per_object_seconds", "CPU", "Per object", seconds, lower},

    {memory_empty, "memory_empty_bytes", "Memory", "Resident, empty", bytes, lower},
    {memory_peak, "memory_peak_bytes", "Memory", "Resident, at its peak", bytes, lower},
    {memory_per_object, "memory_per_object_bytes", "Memory", "Per object", bytes, lower},

    {writes, "writes", "Writes", "In all", number, lower},
    {writes_per_object, "writes_per_object", "Writes", "Per object", number, lower},
    {refused_writes, "refused_writes", "Writes", "Refused", number, lower},
    {journal_bytes, "journal_bytes", "Journal", "In all", bytes, lower},
    {journal_bytes_per_object, "journal_per_object_bytes", "Journal", "Per object", bytes, lower},

    {live_cpu, "live_cpu_seconds", "Replay", "CPU of the live run", seconds, lower},
    {replay_cpu, "replay_cpu_seconds", "Replay", "CPU of the replay", seconds, lower},
    {replay_speedup, "replay_speedup", "Replay", "Faster than live", times, higher},
    {replayed_decisions, "replayed_decisions", "Replay", "Decisions replayed", number, neither},
});

constexpr bool describes_each_figure_in_order() {
  for (std::size_t index = 0; index < descriptions.size(); ++index) {
    if (static_cast<std::size_t>(descriptions[index].figure) != index) return false;
  }
  return descriptions.back().figure == replayed_decisions;
}
static_assert(describes_each_figure_in_order());

constexpr auto time_multiples = std::to_array<Multiple>({{1e-6, "µs"}, {1e-3, "ms"}, {1, "s"}});
constexpr auto byte_multiples = std::to_array<Multiple>(
    {{1, "B"}, {0x1p10, "KiB"}, {0x1p20, "MiB"}, {0x1p30, "GiB"}, {0x1p40, "TiB"}, {0x1p50, "PiB"}, {0x1p60, "EiB"}});

Multiple largest_within(double value, std::span<const Multiple> multiples) {
  Multiple chosen = multiples.front();
  for (const Multiple& multiple : multiples) {
    if (std::abs(value) >= multiple.size * 0.9995) chosen = multiple;  // What would round to "1,000 ms" is "1 s".
  }
  return chosen;
}

std::string digits(double value) {
  if (std::abs(value) < 999.5 || std::abs(value) >= 1e15) return fmt::format("{:.3g}", value);
  std::string text = fmt::format("{:.0f}", std::abs(value));
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return fmt::format("{}{}", value < 0 ? "-" : "", text);
}

}  // namespace

std::span<const Description> all_figures() { return descriptions; }

Multiple multiple_for(double value, Unit unit) {
  if (unit == seconds) return value == 0 ? time_multiples.back() : largest_within(value, time_multiples);
  if (unit == bytes) return largest_within(value, byte_multiples);
  if (unit == per_second) return {1, "/s"};
  return {1, unit == times ? "×" : ""};
}

std::string format_quantity(double value, Unit unit) {
  const Multiple multiple = multiple_for(value, unit);
  return fmt::format("{}{}{}", digits(value / multiple.size), unit == seconds || unit == bytes ? " " : "",
                     multiple.symbol);
}

}  // namespace reckon::load
