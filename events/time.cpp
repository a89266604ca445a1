#include "events/time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace reckon {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view digits = "0123456789";

// Whether `text` is `pattern`, in which 0 stands for any digit.
bool has_form(std::string_view text, std::string_view pattern) {
  return std::equal(text.begin(), text.end(), pattern.begin(), pattern.end(),
                    [](char c, char p) { return p == '0' ? c >= '0' && c <= '9' : c == p; });
}

int number(std::string_view text, std::size_t at, std::size_t size) {
  int value = 0;
  std::from_chars(text.data() + at, text.data() + at + size, value);
  return value;
}

std::optional<Duration> zone_offset(std::string_view zone) {
  if (zone == "Z") return Duration();
  if (!has_form(zone, "+00:00") && !has_form(zone, "-00:00")) return std::nullopt;
  if (number(zone, 1, 2) > 23 || number(zone, 4, 2) > 59) return std::nullopt;
  const Duration offset = chrono::hours(number(zone, 1, 2)) + chrono::minutes(number(zone, 4, 2));
  return zone[0] == '-' ? -offset : offset;
}

}  // namespace

std::string format_time(Instant time, int fraction_digits) {
  // RFC 3339 has no other years, and the calendar overflows on some of them. A damaged record can hold any.
  constexpr Instant first = chrono::sys_days(chrono::year(0) / 1 / 1);
  constexpr Instant last = chrono::sys_days(chrono::year(10000) / 1 / 1) - 1us;
  time = std::clamp(time, first, last);
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  std::string text = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                                 clock.hours().count(), clock.minutes().count(), clock.seconds().count());
  if (fraction_digits > 0) text += fmt::format(".{:06}", clock.subseconds().count()).substr(0, 1 + fraction_digits);
  return text + 'Z';
}

std::optional<Instant> parse_time(std::string_view rfc3339) {
  constexpr std::string_view form = "0000-00-00T00:00:00";
  if (!has_form(rfc3339.substr(0, form.size()), form)) return std::nullopt;
  const auto field = [&](std::size_t at) { return number(rfc3339, at, 2); };
  const auto date = chrono::year(number(rfc3339, 0, 4)) / field(5) / field(8);
  if (!date.ok() || field(11) > 23 || field(14) > 59 || field(17) > 59) return std::nullopt;
  Instant time =
      chrono::sys_days(date) + chrono::hours(field(11)) + chrono::minutes(field(14)) + chrono::seconds(field(17));

  std::string_view rest = rfc3339.substr(form.size());
  if (rest.starts_with('.')) {
    const std::size_t end = std::min(rest.find_first_not_of(digits, 1), rest.size());
    if (end == 1) return std::nullopt;
    time += Duration(number(std::string(rest.substr(1, end - 1)) + "00000", 0, 6));
    rest.remove_prefix(end);
  }
  const auto offset = zone_offset(rest);
  return offset ? std::optional(time - *offset) : std::nullopt;
}

std::optional<Duration> parse_duration(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, double>, 8> micros_in{
      {{"ns", 1e-3}, {"us", 1}, {"µs", 1}, {"ms", 1e3}, {"s", 1e6}, {"m", 60e6}, {"h", 3600e6}, {"d", 86400e6}}};
  constexpr double max_micros = 9e15;  // Go's limit, about 290 years.
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return Duration();
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    const std::size_t size = std::min(text.find_first_not_of("0123456789."), text.size());
    double count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.begin() + size, count, std::chars_format::fixed);
    if (error != std::errc() || end != text.data() + size) return std::nullopt;
    text.remove_prefix(size);
    const std::string_view unit = text.substr(0, text.find_first_of("0123456789."));
    const auto* known =
        std::find_if(micros_in.begin(), micros_in.end(), [&](const auto& u) { return u.first == unit; });
    if (known == micros_in.end()) return std::nullopt;
    total += count * known->second;
    text.remove_prefix(unit.size());
  }
  if (total > max_micros) return std::nullopt;
  return chrono::round<Duration>(chrono::duration<double, std::micro>(negative ? -total : total));
}

}  // namespace reckon
