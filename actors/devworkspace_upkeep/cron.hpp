// Schedules in the syntax of a Kubernetes CronJob: five fields, "@daily" and its like, or "@every 90m". Times are UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "events/time.hpp"

namespace reckon::devworkspace {

struct CronError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Cron {
 public:
  explicit Cron(std::string_view text);  // Throws CronError, also for a date that never comes.

  Instant next_after(Instant time) const;

 private:
  struct Field {
    std::uint64_t values = 0;
    bool is_any = false;  // It was written as "*" or "?".

    bool has(std::int64_t value) const { return ((values >> value) & 1U) != 0; }
  };
  struct Range;

  static Field parse_field(std::string_view text, const Range& range);
  void parse_fields(std::string_view text);
  bool has_day(std::chrono::sys_days day) const;
  std::optional<Instant> search_after(Instant time) const;

  Duration interval_{};  // Of "@every", which has no fields.
  Field minutes_, hours_, days_, months_, weekdays_;
};

}  // namespace reckon::devworkspace
