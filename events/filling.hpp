// How a Secret's values get into an object that we write, without passing through a decision.
//
// In an effect on a *filled* source, each member of the body's `data` may be a recipe: a list of parts, whose bytes
// are joined. The adapter reads the Secrets that they name, live, just before it sends the request. A `read` with such
// a body sends nothing of it, and its outcome's `result` is {data}: the digests that the values would have.
//
// No other source's effects are filled, so an object that a user supplies cannot fetch a Secret by posing as a recipe.
// The intake redacts a filled source's `data` as it does a Secret's. actors/common/filled.hpp is the deciders' side.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "events/effect.hpp"
#include "events/intake.hpp"

namespace reckon {

inline constexpr std::string_view filled_prefix = "filled/";  // Of the id of a source of Secrets or ConfigMaps.
inline bool is_filled(std::string_view source_id) { return source_id.starts_with(filled_prefix); }

Json text_part(std::string_view text);
// One value of a Secret as a source shows it. The effect fails with a conflict unless it still has this digest.
Json secret_part(const Json& secret, std::string_view key);

bool needs_filling(const Effect& effect);
std::set<Key> secrets_named(const Effect& effect);

using Secrets = std::map<Key, Json>;  // Whole, values included.

// The body's `data` as the server wants it; nothing if a Secret is not as the decision saw it. `intake` is that of
// the effect's source.
std::optional<Json> filled_data(const Effect& effect, const Secrets& secrets, const Intake& intake);
Json digests_of(const Json& data, const Intake& intake);
Outcome secret_has_changed(const Effect& effect);

}  // namespace reckon
