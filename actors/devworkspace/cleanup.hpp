// What becomes of a deleted workspace's files on the shared claim: the claim goes with its last user, and otherwise
// a Job removes the workspace's folder.
#pragma once

#include <string>
#include <string_view>

#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

inline std::string cleanup_job_name(const std::string& id) { return "cleanup-" + id; }

// Removes the folder named `id` in `root`, and nothing else. It fails for an id that names no single folder.
std::string cleanup_script(std::string_view root, std::string_view id);

// For a terminating workspace with the storage finalizer. A failure is looked at again in every decision.
Progress remove_files(const View& view, Plan& plan, const std::string& id, const Json& config);

}  // namespace reckon::devworkspace
