#pragma once

#include "events/json.hpp"

namespace reckon::sim {

// A quantity as the server spells it: "1.5Gi" as "1536Mi", 0.5 as "500m". Anything else is left as it is.
Json canonical_quantity(const Json& value);

}  // namespace reckon::sim
