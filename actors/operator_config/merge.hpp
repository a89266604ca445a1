// The defaults of an operator config, and how one config is laid over another.
#pragma once

#include "events/json.hpp"

namespace reckon::devworkspace {

const Json& default_config();

// Objects merge member by member, and lists replace. An empty string counts as not set. docs/devworkspace-config.md
// lists the fields that differ.
Json merge_config(const Json& base, const Json& over);

}  // namespace reckon::devworkspace
