// A workspace's id, and the names and labels that follow from it.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/view.hpp"
#include "actors/devfile/vocabulary.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view storage_finalizer = "storage.controller.devfile.io";
inline constexpr std::string_view rbac_finalizer = "rbac.controller.devfile.io";
bool has_finalizer(const Json& workspace, std::string_view name);

// The id in its status; else the one that its annotation asks for; else one from its uid.
std::string wanted_id(const Json& workspace);
// An id from an annotation may be another's, so it is used only once it is in the status.
bool awaits_chosen_id(const Json& workspace);
// Why the subject cannot have the id that it asks for, if so. The view must have that id's topic.
std::string chosen_id_problem(const View& view);

inline std::string routing_name(const std::string& id) { return "routing-" + id; }

Json identity_labels(const Json& workspace, std::string_view id);  // The id and the name.
Json workload_labels(const Json& workspace, std::string_view id);  // Those and the creator, if it is known.
Json access_restriction(const Json& workspace);                    // The annotation that children repeat, as a map.

}  // namespace reckon::devworkspace
