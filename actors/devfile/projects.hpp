// A devfile's projects, dependent projects and chosen starter project.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view projects_volume = "projects";
inline constexpr std::string_view default_projects_root = "/projects";

// Says that the chosen starter project does not exist, or that two projects share a name or a directory.
std::string find_project_flaw(const Json& devfile);

// The directory of the first project, or `root` if there is none.
std::string project_source(const Json& devfile, std::string_view root);

bool has_containers(const Json& devfile);

// Whether there is something to clone, a container to clone it for, and no attribute against it.
bool needs_project_clone(const Json& devfile);

}  // namespace reckon::devworkspace
