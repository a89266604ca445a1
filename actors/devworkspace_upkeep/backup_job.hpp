// The objects that a backup takes, under upstream's names. The subject is the workspace.
#pragma once

#include <string_view>
#include <vector>

#include "actors/common/child.hpp"
#include "actors/devworkspace_upkeep/schedule.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view backup_job_label = "controller.devfile.io/backup-job";
// The time of a run. On a Job, of that which made it; on a workspace, of the latest whose result is recorded.
inline constexpr std::string_view backup_run_annotation = "reckon/backup-run";

const Source& image_stream_source();

// The Job's ServiceAccount and, on OpenShift, what it needs to push to the cluster's own registry.
void want_backup_prerequisites(const View& view, Wants& wants);
std::vector<Child> backup_prerequisites(const View& view);

Child backup_job(const View& view, const Run& run, std::string_view claim, bool has_credentials);

}  // namespace reckon::devworkspace
