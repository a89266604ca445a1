#include "actors/devworkspace_upkeep/cron.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "actors/common/validation.hpp"
#include "events/text.hpp"

namespace reckon::devworkspace {
namespace {

namespace chrono = std::chrono;

constexpr std::size_t max_bytes = 1024;
constexpr chrono::days longest_gap{8 * 366};  // Between two 29ths of February.
constexpr std::string_view every = "@every ";

std::string_view spelt_out(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> names{{{"@yearly", "0 0 1 1 *"},
                                                                                {"@annually", "0 0 1 1 *"},
                                                                                {"@monthly", "0 0 1 * *"},
                                                                                {"@weekly", "0 0 * * 0"},
                                                                                {"@daily", "0 0 * * *"},
                                                                                {"@midnight", "0 0 * * *"},
                                                                                {"@hourly", "0 * * * *"}}};
  for (const auto& [name, fields] : names) {
    if (name == text) return fields;
  }
  if (text.starts_with('@')) throw CronError(fmt::format("no schedule has the name {}", cite(text)));
  return text;
}

// The rules of other zones are files of the machine, which no decision may depend on.
std::string_view without_zone(std::string_view text) {
  if (!text.starts_with("TZ=") && !text.starts_with("CRON_TZ=")) return text;
  text.remove_prefix(text.find('=') + 1);
  const std::string_view zone = text.substr(0, text.find(' '));
  if (zone != "UTC" && zone != "Etc/UTC" && zone != "GMT")
    throw CronError(fmt::format("the time zone {} is not supported; give the time in UTC", cite(zone)));
  return text::trimmed(text.substr(zone.size()));
}

std::optional<int> number_in(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

struct Cron::Range {
  std::string_view unit;
  int first = 0;
  int last = 0;
  std::string_view names;  // Three letters and a space for each value, from the first.

  int value_of(std::string_view word) const {
    const std::size_t named = word.size() == 3 ? names.find(text::lowered(word) + ' ') : std::string_view::npos;
    const int value =
        named != std::string_view::npos ? first + static_cast<int>(named / 4) : number_in(word).value_or(-1);
    if (value < first || value > last)
      throw CronError(fmt::format("{} is no {}, which goes from {} to {}", cite(word), unit, first, last));
    return value;
  }
};

Cron::Cron(std::string_view text) {
  if (text.size() > max_bytes) throw CronError(fmt::format("it is longer than {} bytes", max_bytes));
  text = without_zone(text::trimmed(text));
  if (text.starts_with(every)) {
    const std::string_view length = text::trimmed(text.substr(every.size()));
    const Duration interval = parse_duration(length).value_or(0s);
    if (interval <= 0s) throw CronError(fmt::format("{} is no positive duration", cite(length)));
    interval_ = std::max<Duration>(chrono::floor<chrono::seconds>(interval), 1s);
    return;
  }
  parse_fields(spelt_out(text));
  if (!search_after(Instant())) throw CronError("no month has that day");
}

void Cron::parse_fields(std::string_view text) {
  std::string spaced(text);
  std::replace(spaced.begin(), spaced.end(), '\t', ' ');
  const std::vector<std::string> fields = text::split(spaced, ' ');
  if (fields.size() != 5) throw CronError(fmt::format("it needs 5 fields, and has {}", fields.size()));
  minutes_ = parse_field(fields[0], {"minute", 0, 59});
  hours_ = parse_field(fields[1], {"hour", 0, 23});
  days_ = parse_field(fields[2], {"day of the month", 1, 31});
  months_ = parse_field(fields[3], {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec "});
  weekdays_ = parse_field(fields[4], {"day of the week", 0, 6, "sun mon tue wed thu fri sat "});
}

// A list of "*", "A" or "A-B", each perhaps with "/STEP". "A/STEP" goes on to the last value.
Cron::Field Cron::parse_field(std::string_view text, const Range& range) {
  Field field;
  for (const std::string& part : text::split(text, ',')) {
    const std::size_t slash = part.find('/');
    const bool has_step = slash != std::string::npos;
    const int step = has_step ? number_in(part.substr(slash + 1)).value_or(0) : 1;
    if (step <= 0) throw CronError(fmt::format("the step of {} is no positive number", cite(part)));

    const std::string span = part.substr(0, slash);
    const std::size_t dash = span.find('-');
    const bool is_all = span == "*" || span == "?";
    const int first = is_all ? range.first : range.value_of(span.substr(0, dash));
    int last = is_all || has_step ? range.last : first;
    if (dash != std::string::npos) last = range.value_of(span.substr(dash + 1));
    if (last < first) throw CronError(fmt::format("the range {} runs backwards", cite(span)));

    for (std::int64_t value = first; value <= last; value += step) field.values |= std::uint64_t{1} << value;
    field.is_any = field.is_any || (is_all && step == 1);
  }
  if (field.values == 0) throw CronError(fmt::format("it names no {}", range.unit));
  return field;
}

// Where both kinds of day are given, either will do.
bool Cron::has_day(chrono::sys_days day) const {
  const chrono::year_month_day date(day);
  const bool by_number = days_.has(static_cast<unsigned>(date.day()));
  const bool by_name = weekdays_.has(chrono::weekday(day).c_encoding());
  return months_.has(static_cast<unsigned>(date.month())) &&
         (days_.is_any || weekdays_.is_any ? by_number && by_name : by_number || by_name);
}

std::optional<Instant> Cron::search_after(Instant time) const {
  const chrono::sys_days today = chrono::floor<chrono::days>(time);
  for (chrono::sys_days day = today; day <= today + longest_gap; day += chrono::days(1)) {
    if (!has_day(day)) continue;
    for (chrono::minutes passed{}; passed < 24h; ++passed) {
      if (hours_.has(passed / 1h) && minutes_.has((passed % 1h).count()) && day + passed > time) return day + passed;
    }
  }
  return std::nullopt;
}

Instant Cron::next_after(Instant time) const {
  return interval_ > 0s ? time + interval_ : search_after(time).value_or(time + longest_gap);
}

}  // namespace reckon::devworkspace
