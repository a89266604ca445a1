// How controllers say what they see: conditions, counts and Events.
#pragma once

#include <cstdint>
#include <string_view>

#include "adapters/sim/cluster/api_server.hpp"

namespace reckon::sim {

struct Condition {
  std::string_view type;
  bool holds = true;
  std::string_view reason;
  std::string_view message;
  bool dated = false;  // It has a `lastUpdateTime`, as those of a Deployment do.
};

// Sets one of a list of conditions. Its times stay unless it changes.
Json with_condition(const Json& conditions, const Condition& condition, Instant now);
bool holds(const Json& object, std::string_view condition);

inline Json unless_zero(std::int64_t count) { return count == 0 ? Json() : Json(count); }

void write_status(ApiServer& server, const Json& object, const Json& status, std::string_view manager);

// Records a Warning about an object, unless it has that one already.
void warn(ApiServer& server, const Json& object, std::string_view reason, std::string_view message,
          std::string_view manager);

}  // namespace reckon::sim
