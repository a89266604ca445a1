// Lengths of time, as text. Of numbers, Sprig takes only an int64: any other counts as zero.
#include <fmt/core.h>

#include <chrono>

#include "actors/common/template/sprig/family.hpp"
#include "events/time.hpp"

namespace reckon::tmpl::sprig {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

std::int64_t if_int64(const Value& value) { return value.type().name == int64_type.name ? value.integer() : 0; }

Value from_seconds(Arguments arguments) {
  constexpr std::int64_t most = INT64_MAX / nanoseconds_per_second;
  const Value& given = arguments[0];
  const std::int64_t total =
      given.kind() == Kind::string ? parse_integer(given.string(), 10).value_or(0) : if_int64(given);
  if (total > most || total < -most) throw Failure("the duration is longer than 292 years");
  const std::int64_t seconds = std::abs(total);
  std::string text = total < 0 ? "-" : "";
  if (seconds >= 3600) text += fmt::format("{}h", seconds / 3600);
  if (seconds >= 60) text += fmt::format("{}m", seconds / 60 % 60);
  return Value(text + fmt::format("{}s", seconds % 60));
}

// In the largest unit that the duration exceeds.
Value roughly(Arguments arguments) {
  std::int64_t total = if_int64(arguments[0]);
  if (arguments[0].kind() == Kind::string && arguments[0].string().find('d') == npos) {  // Go has no unit for days.
    total = std::chrono::nanoseconds(parse_duration(arguments[0].string()).value_or(Duration())).count();
  }
  const std::uint64_t length = total < 0 ? 0 - static_cast<std::uint64_t>(total) : total;
  constexpr std::uint64_t day = 86'400;
  constexpr std::pair<std::uint64_t, std::string_view> units[] = {{365 * day, "y"}, {30 * day, "mo"}, {day, "d"},
                                                                  {3600, "h"},      {60, "m"},        {1, "s"}};
  for (const auto& [seconds, name] : units) {
    const std::uint64_t unit = seconds * nanoseconds_per_second;
    if (length > unit) return Value(fmt::format("{}{}", length / unit, name));
  }
  return Value("0s");
}

}  // namespace

void add_durations(Table& table) {
  table.add("duration", {any_type}, from_seconds);
  table.add("durationRound", {any_type}, roughly);
}

}  // namespace reckon::tmpl::sprig
