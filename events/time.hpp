// Instants and durations, and their text. Nothing here reads a clock.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace reckon {

using namespace std::chrono_literals;

using Duration = std::chrono::microseconds;
using Instant = std::chrono::sys_time<Duration>;

constexpr std::int64_t unix_micros(Instant time) { return time.time_since_epoch().count(); }
constexpr std::int64_t unix_millis(Instant time) {
  return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
}
constexpr Instant from_unix_micros(std::int64_t micros) { return Instant(Duration(micros)); }
constexpr double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// RFC 3339 in UTC, with 0 to 6 fractional digits. A Kubernetes Time has none, a MicroTime six.
std::string format_time(Instant time, int fraction_digits = 0);
std::optional<Instant> parse_time(std::string_view rfc3339);

// Go's durations ("1h30m", "1.5s", "250ms"), and "d" for days.
std::optional<Duration> parse_duration(std::string_view text);

}  // namespace reckon
