// Asking a running Workspace when it was last used.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "actors/workspace/options.hpp"
#include "events/effect.hpp"

namespace reckon::workspace {

inline constexpr std::string_view probe_slot = "probe";

struct Finding {
  std::int64_t started_ms = 0;
  std::int64_t ended_ms = 0;
  std::string_view result;  // Success, Failure or Timeout.
  std::string message;
  std::optional<std::int64_t> last_activity_ms;  // Absent if what was known still stands.
};

// The probe that the kind asks for, or the failure that makes it impossible.
std::variant<Effect, Finding> plan_probe(const Blueprint& blueprint, const Json& pod, Instant now);
Finding read_probe(const Outcome& outcome);

}  // namespace reckon::workspace
