// The parts of a cluster that two runs from the same specs must agree on.
#pragma once

#include "adapters/sim/cluster/api_server.hpp"

namespace reckon::sim {

// The labels, annotations and content of all that the owner controls, and of all that those control down to the pods,
// by key. What the server numbers or draws is left out.
Json outline_of_children(const ApiServer& server, const Json& owner);

// Replaces a text that derives from a uid, wherever it occurs.
Json with_alias(const Json& value, std::string_view text, std::string_view alias);

}  // namespace reckon::sim
