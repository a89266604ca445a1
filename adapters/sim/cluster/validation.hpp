// The rules by which the server refuses an object that has its defaults.
#pragma once

#include <optional>

#include "adapters/sim/cluster/api_server.hpp"

namespace reckon::sim {

// What earns a 422. `old` is null for a creation.
std::optional<Flaw> find_flaw(const ResourceType& type, const Json& object, const Json& old);

// Why one of Kubernetes' own admission plugins answers 403; empty if none does.
std::string find_objection(const ApiServer& server, const ResourceType& type, const Json& object, const Json& old);

}  // namespace reckon::sim
