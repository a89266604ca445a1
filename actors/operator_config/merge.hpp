// The defaults of an operator config, and how one config is laid over another.
#pragma once

#include "events/json.hpp"

namespace reckon::devworkspace {

const Json& default_config();  // For a cluster that is not OpenShift.

// Objects merge member by member, and lists replace. An empty string counts as not set. docs/devworkspace-config.md
// lists the fields that differ.
Json merge_config(const Json& base, const Json& over);

// A config's proxy over the cluster's. Hosts in `noProxy` add up, and an empty string removes the cluster's value. The
// result has no empty member.
Json merge_proxy(const Json& cluster, const Json& configured);

}  // namespace reckon::devworkspace
