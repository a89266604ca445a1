// Finalizers, and the names and addresses that the cluster makes up.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::sim {

inline constexpr std::string_view orphan_finalizer = "orphan";
inline constexpr std::string_view foreground_finalizer = "foregroundDeletion";
inline constexpr std::string_view claim_finalizer = "kubernetes.io/pvc-protection";

bool has_finalizer(const Json& object, std::string_view finalizer);
Json with_finalizer(const Json& object, std::string_view finalizer, bool present);

// Each follows from its argument alone.
std::string made_up_uid(const Json& from);
std::string made_up_suffix(const Json& from, std::size_t length);  // For a name; at most 13 characters.
std::string made_up_address(const Json& from);                     // In 10.0.0.0/8, and not certain to be unique.

}  // namespace reckon::sim
