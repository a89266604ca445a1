#include "actors/devworkspace_upkeep/backup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/claim/claim.hpp"
#include "actors/common/names.hpp"
#include "actors/common/plan.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace/storage.hpp"
#include "actors/devworkspace_upkeep/backup_job.hpp"
#include "actors/devworkspace_upkeep/schedule.hpp"
#include "actors/registry_auth/registry_auth.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view successful_annotation = "controller.devfile.io/last-backup-successful";
constexpr std::string_view finished_annotation = "controller.devfile.io/last-backup-finished-at";
constexpr std::string_view error_annotation = "controller.devfile.io/last-backup-error";
constexpr int seconds_to_keep_job = 120;

// The start of time if there is none, so that it comes before all others.
Instant time_in(const Json& text) { return parse_time(text.str()).value_or(Instant()); }

bool has_files(const Json& workspace) {
  const StorageType type = storage_type(workspace);
  return type == StorageType::per_workspace || (is_shared(type) && has_finalizer(workspace, storage_finalizer));
}

// A workspace that stopped after the run began waits for the next one.
bool is_owed(const Json& workspace, const Run& run) {
  const std::optional<Instant> stopped = stopped_since(workspace);
  const Json tried = annotation(workspace, backup_run_annotation);
  if (!stopped || *stopped > run.time || time_in(tried) >= run.time) return false;
  if (workspace.get("status.phase") != "Stopped" || !has_files(workspace)) return false;
  // It may have run again while its last Job did, so what counts is when that began, if it is known.
  return annotation(workspace, successful_annotation) != "true" ||
         *stopped > time_in(tried.or_else(annotation(workspace, finished_annotation)));
}

// `error` is null for a success.
bool record(Plan& plan, const Json& run, const Json& finished, const Json& error) {
  const Members annotations{{std::string(backup_run_annotation), run},
                            {std::string(finished_annotation), finished},
                            {std::string(successful_annotation), error ? "false" : "true"},
                            {std::string(error_annotation), error ? Json(abridged(error.str())) : Json()}};
  return plan.edit(Json().with_path("metadata.annotations", annotations));
}

// The condition with which a Job has ended; null while it runs.
Json end_of(const Json& job) {
  for (const Json& condition : job.get("status.conditions").items()) {
    if (condition["status"] == "True" && (condition["type"] == "Complete" || condition["type"] == "Failed"))
      return condition;
  }
  return {};
}

bool is_recorded(const Json& workspace, const Json& job) {
  return time_in(end_of(job)["lastTransitionTime"]) <= time_in(annotation(workspace, finished_annotation)) &&
         time_in(annotation(job, backup_run_annotation)) <= time_in(annotation(workspace, backup_run_annotation));
}

// Returns what is left to do about this Job; nothing once it is only waiting to be deleted.
std::string follow(const View& view, Plan& plan, const Fact& job) {
  const std::string_view name = job->object.name();
  const Json end = end_of(job->body);
  if (!end) return fmt::format("Job {} is backing it up", name);
  const Json error = end["type"] == "Failed" ? end["message"].unless_empty().or_else("The Job has failed") : Json();
  if (!is_recorded(view.object(), job->body) &&
      !record(plan, annotation(job->body, backup_run_annotation), end["lastTransitionTime"], error))
    return fmt::format("Job {} has {}", name, error ? "failed to back it up" : "backed it up");
  if (job->body.get("spec.ttlSecondsAfterFinished")) return {};
  plan.amend(workspace_sources().jobs, job, Json().with_path("spec.ttlSecondsAfterFinished", seconds_to_keep_job));
  return fmt::format("the result of Job {} is recorded, so it may go", name);
}

// Returns why the backup cannot be made, if so. The Job comes last, since its pod needs all the rest.
std::string start(const View& view, Plan& plan, const Run& run, const Key& claim) {
  const RegistryAuth auth = registry_auth(view, plan, global_config(view));
  if (!auth.problem.empty()) return auth.problem;
  bool is_prepared = !auth.pending;
  for (const Child& child : backup_prerequisites(view)) {
    ChildState state = plan.ensure(child);
    if (!state.problem.empty()) return std::move(state.problem);
    is_prepared = is_prepared && state.current;
  }
  return is_prepared ? plan.ensure(backup_job(view, run, claim.name(), auth.present)).problem : "";
}

}  // namespace

// A workspace that has run for long has an old condition too, until its stop has been published.
std::optional<Instant> stopped_since(const Json& workspace) {
  const Json started = workspace.get("status.conditions").find("type", "Started");
  if (workspace.get("spec.started").boolean() || started["status"] != "False") return std::nullopt;
  return parse_time(started["lastTransitionTime"].str());
}

std::vector<Fact> backup_jobs(const View& view) {
  std::vector<Fact> jobs = view.observed(workspace_sources().jobs);
  std::erase_if(jobs, [&](const Fact& job) {
    return label(job->body, backup_job_label) != "true" || !is_controlled_by(job->body, view.object()) ||
           is_terminating(job->body);
  });
  return jobs;
}

void want_backup(const View& view, Wants& wants) {
  const std::string id = wanted_id(view.object());
  wants.topics.push_back(family_topic(view.key.ns(), id));
  const std::optional<Run> run = latest_backup(view);
  if (!run || !is_owed(view.object(), *run)) return;
  want_config(view, wants);
  const auto has_answered = [&](const Key& config) { return !view.answer_of(config).is_null(); };
  if (!std::all_of(wants.asks.begin(), wants.asks.end(), has_answered)) return;
  for (const Key& claim : candidate_claims(view, id, config_with_known_claim(view).config)) wants.asks.push_back(claim);
  want_registry_auth(view, wants);
  want_backup_prerequisites(view, wants);
}

bool is_done_with_backup(const View& view, Plan& plan) {
  for (const Fact& job : backup_jobs(view)) {
    if (std::string step = follow(view, plan, job); !step.empty()) {
      plan.because(std::move(step));
      return false;
    }
  }
  const std::optional<Run> run = latest_backup(view);
  if (!run || !is_owed(view.object(), *run)) return true;
  const Key claim = claim_in_use(view, wanted_id(view.object()), config_with_known_claim(view).config);
  if (claim.empty() || claim_state(view, claim) != ClaimState::bound) return true;

  const std::string problem = start(view, plan, *run, claim);
  if (!problem.empty()) record(plan, format_time(run->time), format_time(view.now), problem);
  plan.because(problem.empty() ? "it has no backup from since it stopped" : "its backup has failed: " + problem);
  return false;
}

}  // namespace reckon::devworkspace
