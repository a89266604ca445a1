// A component's object as it should be, and what it takes to make the live one so. No schema is known for it, so
// whatever we did not ask for is taken to be the server's or somebody else's, and stays.
#pragma once

#include <cstdint>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

// With the workspace's labels, its owner reference, and a stamp that says which fields we set.
Json wanted_object(const Json& manifest, const Json& workspace, std::string_view id);

// Whether it was made for one of this workspace's components. The workspace's own children were not.
bool belongs_to(const Json& live, const Json& workspace, std::string_view id);

// Whether an object of this kind is kept as it is wanted. One of any other kind is made once, and then left alone.
bool is_updated(const Json& wanted);

enum class Remedy : std::uint8_t { none, patch, replace };
Remedy remedy_for(const Json& live, const Json& wanted);
// Sets all that is wanted, and removes what we set before and want no more.
Json patch_for(const Json& live, const Json& wanted);

}  // namespace reckon::devworkspace
