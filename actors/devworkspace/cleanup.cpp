#include "actors/devworkspace/cleanup.hpp"

#include <fmt/core.h>

#include "actors/claim/claim.hpp"
#include "actors/common/absence.hpp"
#include "actors/devfile/scripts.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/storage.hpp"
#include "actors/devworkspace/trouble.hpp"
#include "actors/operator_config/namespace_overrides.hpp"
#include "actors/operator_config/settings.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view mount_path = "/tmp/devworkspaces/";
constexpr int job_retries = 3;
// Workspaces that are deleted together arrive one by one, and the first must not take the rest for users that stay.
constexpr Duration wait_for_company = 2s;
// Its own pod may still write to the folder. One on a lost node never ends.
constexpr Duration longest_wait_for_pod = 30s;

// A claim may be attachable to one node only.
Json affinity_to_mounts(const View& view, const Key& claim, const std::string& id) {
  for (const Fact& fact : view.observed(workspace_sources().pods)) {
    const Json pod = fact->body;
    const bool mounts = pod.get("status.phase").str() == "Running" && pod.get("spec.claims").contains(claim.name());
    if (!mounts || label(pod, workspace_id_label).str() == id) continue;
    const Json on_node = Json::object(
        {{"key", "kubernetes.io/hostname"}, {"operator", "In"}, {"values", Json::array({pod.get("spec.nodeName")})}});
    return Json().with_path("nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
                            Json::array({Json::object({{"matchExpressions", Json::array({on_node})}})}));
  }
  return {};
}

Child render_job(const View& view, const std::string& id, const Json& config, const Key& claim,
                 const Placement& placement) {
  static const Json resources =
      parse_json(R"({"limits": {"cpu": "50m", "memory": "100Mi"}, "requests": {"cpu": "5m", "memory": "32Mi"}})");
  const Json container = Json::object(
      {{"name", cleanup_job_name(id)},
       {"image", view.setting(cleanup_image_setting)},
       {"command", Json::array({"/bin/sh"})},
       {"args", Json::array({"-c", cleanup_script(mount_path, id)})},
       {"resources", resources},
       {"volumeMounts", Json::array({Json::object({{"name", claim.name()}, {"mountPath", mount_path}})})}});
  const Json pod = Json::object({{"containers", Json::array({container})},
                                 {"volumes", Json::array({claim_volume(claim.name())})},
                                 {"restartPolicy", "Never"},
                                 {"securityContext", config.get("workspace.podSecurityContext")},
                                 {"affinity", affinity_to_mounts(view, claim, id)},
                                 {"nodeSelector", placement.node_selector},
                                 {"tolerations", placement.tolerations}});
  const Json labels = apply_merge_patch(workload_labels(view.object(), id), access_restriction(view.object()));
  const Json metadata = Json::object({{"labels", labels}});
  const Json spec = Json::object({{"completions", 1},
                                  {"backoffLimit", job_retries},
                                  {"template", Json::object({{"metadata", metadata}, {"spec", pod}})}});
  return {.kind = &workspace_children().job,
          .name = cleanup_job_name(id),
          .object = Json::object({{"metadata", metadata}, {"spec", spec}})};
}

bool has_own_pod(const View& view, const std::string& id) {
  for (const Fact& pod : view.observed(workspace_sources().pods)) {
    if (label(pod->body, workspace_id_label).str() == id && !label(pod->body, "job-name")) return true;
  }
  return false;
}

bool is_time_for_job(const View& view, Plan& plan, const std::string& id) {
  if (view.observed(workspace_sources().jobs, view.key.ns(), cleanup_job_name(id))) return true;
  // Until then the garbage collector would delete the Job, or disown it.
  if (has_finalizer(view.object(), "foregroundDeletion") || has_finalizer(view.object(), "orphan")) return false;
  plan.remember("leftAt", std::min(plan.recall("leftAt").integer(unix_micros(view.now)), unix_micros(view.now)));
  const Instant due = from_unix_micros(plan.recall("leftAt").integer()) +
                      (has_own_pod(view, id) ? longest_wait_for_pod : wait_for_company);
  if (due > view.now) plan.wake_by(due);
  return due <= view.now;
}

bool is_unschedulable(const View& view, std::string_view job) {
  const std::vector<Json> pods = pods_of_job(view, job);
  return pod_trouble(view, pods, {}) != pod_trouble(view, pods, Json::array({"FailedScheduling"}));
}

Progress await_job(const View& view, const Json& job, const Json& config) {
  const std::string_view name = object_name(job);
  const auto has = [&](std::string_view type) {
    return job.get("status.conditions").find("type", type)["status"] == "True";
  };
  if (has("Complete")) return Progress::ready();
  if (has("Failed"))
    return Progress::failed(fmt::format("Job {} has failed: read its logs, then delete it to try again", name));
  const std::string trouble =
      pod_trouble(view, pods_of_job(view, name), config.get("workspace.ignoredUnrecoverableEvents"));
  return trouble.empty() ? Progress::waiting(fmt::format("Job {} is removing its files", name))
                         : Progress::failed(fmt::format("Job {} cannot run. {}", name, trouble));
}

// The files are given up for good, so the claim's watch is not taken at its word.
Progress confirm_loss(const View& view, Plan& plan, const Key& claim) {
  if (plan.recall("lostClaim").str() != claim.name() &&
      !is_surely_absent_or_terminating(view, plan, claim_source(), claim))
    return Progress::waiting(fmt::format("Looking for claim {}", claim.name()));
  plan.remember("lostClaim", claim.name());
  return Progress::ready();
}

}  // namespace

std::string cleanup_script(std::string_view root, std::string_view id) {
  // Kubernetes would expand "$(NAME)" in an argument, and shorten "$$".
  if (id.empty() || id == "." || id == ".." || id.find_first_of(std::string_view("/$\0", 3)) != std::string_view::npos)
    return "echo 'The id of this workspace names no folder of its own' >&2; exit 1";
  return fmt::format("cd {} && rm -rf {}", shell_literal(root), shell_literal(fmt::format("./{}", id)));
}

Progress remove_files(const View& view, Plan& plan, const std::string& id, const Json& config) {
  if (std::string problem = plan.prune(workspace_children().deployment); !problem.empty())
    return Progress::failed(std::move(problem));
  const Key claim = claim_in_use(view, id, config);
  // An id that it only asked for may name another's folder.
  if (claim.empty() || awaits_chosen_id(view.object()) || storage_type(view.object()) == StorageType::per_workspace)
    return Progress::ready();
  const ClaimReport report = claim_report(view, claim);
  // A Job that is not done goes with its workspace.
  if (report.state == ClaimState::missing || report.state == ClaimState::terminating)
    return confirm_loss(view, plan, claim);
  if (is_che_claim(claim)) {
    // As in upstream, which looks only for the configured claim before it runs a Job.
    const Key configured = candidate_claims(view, id, config).front();
    if (claim_state(view, configured) == ClaimState::missing) return confirm_loss(view, plan, configured);
  } else {
    leave_claim(plan, claim);
    if (!report.problem.empty()) return Progress::failed(report.problem);
    if (!is_claim_kept(view, claim))
      return Progress::waiting(fmt::format("Waiting for claim {} to go with its last user", claim.name()));
  }
  if (!is_time_for_job(view, plan, id)) return Progress::waiting("Waiting for its pod to end");
  const Placement placement = namespace_placement(view);
  if (!placement.problem.empty()) return Progress::failed(placement.problem);
  const Child job = render_job(view, id, config, claim, placement);
  const ChildState state = plan.ensure(job);
  const Progress progress = progress_of(job, state);
  // A claim that was never bound has no files, and keeps the Job from being scheduled.
  if (report.state == ClaimState::pending && is_unschedulable(view, job.name)) return Progress::ready();
  return progress.is_ready() ? await_job(view, state.live, config) : progress;
}

}  // namespace reckon::devworkspace
