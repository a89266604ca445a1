// What the recipes share.
#pragma once

#include "adapters/sim/load/recipe.hpp"

namespace reckon::load {

inline constexpr std::string_view own_edition_key = "reckon/bench-edition";
inline constexpr std::string_view shared_edition_key = "reckon/bench-shared-edition";
inline constexpr std::string_view nowhere = "reckon-bench-none";  // No scheduler or storage class has this name.

// Adds the apiVersion, the kind and the name to `content`, and the run's label if the key has no namespace.
Edit creation(const Ground& ground, const Key& key, const Json& content);
Edit claim_creation(const Ground& ground, std::string_view ns, std::string_view name, std::string_view access_mode);
Json selector_of_no_node();

Json edition_annotation(std::string_view key, std::uint32_t edition);
std::uint32_t final_number(std::string_view text);  // The digits at its end; zero if there are none.

std::unique_ptr<Recipe> workspaces_recipe(const Ground& ground);
std::unique_ptr<Recipe> devworkspaces_recipe(const Ground& ground);
std::unique_ptr<Recipe> tensorboards_recipe(const Ground& ground);
std::unique_ptr<Recipe> workflows_recipe(const Ground& ground);

}  // namespace reckon::load
