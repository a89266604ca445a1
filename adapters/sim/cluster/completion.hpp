// What the server adds to an object beyond its schema's defaults: allocations, and its own admission plugins' doing.
#pragma once

#include "adapters/sim/cluster/api_server.hpp"

namespace reckon::sim {

// `object` has its uid and its defaults. `old` is null for a creation.
Json complete(const ApiServer& server, const ResourceType& type, const Json& object, const Json& old);

}  // namespace reckon::sim
