#include "replay/moment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

namespace reckon {
namespace {

// From `start`, for `length`.
struct Span {
  Instant start;
  Duration length = 1us;
};

std::optional<Seq> parse_position(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(Seq{value}) : std::nullopt;
}

// A date, with or without a time, its seconds and its zone.
std::optional<Span> parse_dated(std::string text) {
  constexpr std::size_t date_size = 10;
  constexpr std::size_t minute_size = 16;
  if (text.size() < date_size) return std::nullopt;
  Duration length = 1s;
  if (text.size() == date_size) {
    text += "T00:00:00";
    length = 24h;
  }
  if (text[date_size] == ' ') text[date_size] = 'T';
  if (text.find_first_of("Zz+-", date_size) == std::string::npos) text += 'Z';
  const std::size_t zone = text.find_first_of("Zz+-", date_size);
  if (zone == minute_size) {
    text.insert(zone, ":00");
    length = 1min;
  }
  for (std::size_t digit = std::min(text.find('.'), zone) + 1; digit < zone; ++digit)
    length = std::max<Duration>(length / 10, 1us);
  const auto start = parse_time(text);
  return start ? std::optional(Span{*start, length}) : std::nullopt;
}

Instant time_at(const JournalReader& source, Seq seq, Instant otherwise) {
  const Fact record = source.get(seq);
  return record ? record->time : otherwise;
}

// On the day of the last record, or on the day before if that time is yet to come.
std::optional<Span> parse_time_of_day(const JournalReader& source, std::string_view text, Instant now) {
  const std::string day = format_time(time_at(source, source.last(), now)).substr(0, 11);
  std::optional<Span> span = parse_dated(fmt::format("{}{}{}", day, text.find(':') == 1 ? "0" : "", text));
  if (span && span->start > now && span->start - 24h + span->length > time_at(source, source.first(), now))
    span->start -= 24h;
  return span;
}

std::optional<Span> parse_age(std::string_view text, Instant now) {
  if (text == "now") return Span{now};
  if (text.ends_with(" ago")) text.remove_suffix(4);
  if (text.starts_with('-')) text.remove_prefix(1);
  const auto age = parse_duration(text);
  return age ? std::optional(Span{now - *age}) : std::nullopt;
}

}  // namespace

Moment find_moment(const JournalReader& source, std::string_view text, Instant now) {
  if (const auto seq = parse_position(text)) return {*seq, std::min(*seq, source.last()), true};
  if (source.is_capture()) now = time_at(source, source.last(), now);
  std::optional<Span> span = parse_dated(std::string(text));
  if (!span && text.find(':') != std::string_view::npos) span = parse_time_of_day(source, text, now);
  if (!span) span = parse_age(text, now);
  if (!span) {
    throw std::invalid_argument(fmt::format(
        R"("{}" is no moment; give a record's number, a time such as 2026-03-01T14:02:11Z or 14:02, or an age such as 10m)",
        text));
  }
  return {next(source.position_at(span->start - 1us)), source.position_at(span->start + span->length - 1us)};
}

}  // namespace reckon
