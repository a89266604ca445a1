// Between packed values and nlohmann's mutable documents, for code that edits in many steps or prints for people.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "events/json.hpp"

namespace reckon {

nlohmann::json to_tree(const Json& value);
Json from_tree(const nlohmann::json& tree);
std::string pretty(const Json& value);  // Indented JSON text.

}  // namespace reckon
