#include "actors/devworkspace_upkeep/upkeep.hpp"

#include <fmt/core.h>

#include "actors/common/plan.hpp"
#include "actors/devworkspace/sources.hpp"
#include "actors/devworkspace_upkeep/backup.hpp"
#include "actors/devworkspace_upkeep/schedule.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view kind = "DevWorkspaceUpkeep";
// Only the memo knows that an Event was sent. Without this limit, each start of reckon could send it again.
constexpr Duration time_for_dry_run = 5min;

// Measured at the run's time, so the verdict is the same whenever it is reached. An object that came later, as one
// from a restored backup of the cluster does, was no part of that run.
bool has_expired(const Json& workspace, const Run& run) {
  const std::optional<Instant> stopped = stopped_since(workspace);
  const Instant created = parse_time(workspace.get("metadata.creationTimestamp").str()).value_or(Instant());
  return stopped && created <= run.time &&
         run.time - *stopped > std::chrono::seconds(run.settings["retainTime"].integer());
}

void prune(const View& view, Plan& plan, const Run& run) {
  const std::string cause =
      fmt::format("it has been stopped for more than the retainTime of {} s", run.settings["retainTime"].integer());
  const bool is_dry = run.settings["dryRun"].boolean();
  // The deletion names the version that was judged, so it fails if the workspace has been started since.
  const std::string problem = is_dry ? "" : plan.remove(workspace_sources().workspaces, view.subject);
  plan.because(fmt::format("{}, so {}", cause, is_dry ? "only the dry run saves it from pruning" : "it is pruned"));

  const bool has_news = is_dry ? view.now < run.time + time_for_dry_run : !problem.empty();
  if (!has_news || plan.recall("announced") == unix_micros(run.time)) return;
  plan.remember("announced", unix_micros(run.time));
  plan.announce(is_dry ? Notice{false, "WouldBePruned", "A real run would delete this workspace: " + cause}
                       : Notice{true, "PruningFailed", problem});
}

Wants wants(const View& view) {
  if (!view.subject || is_terminating(view.object())) return {};
  Wants wants{.asks = {schedule_key(view)}};
  want_backup(view, wants);
  return wants;
}

void decide(const View& view, Plan& plan) {
  if (!view.subject || is_terminating(view.object())) return plan.because("it is gone, or going");
  if (!is_done_with_backup(view, plan)) return;
  if (const std::optional<Run> run = latest_pruning(view); run && has_expired(view.object(), *run))
    return prune(view, plan, *run);
  plan.forget_requests();
  plan.because("the latest runs ask nothing more of it");
}

}  // namespace

const ActorKind& upkeep_actor() {
  static const ActorKind actor{
      .name = kind, .subject = &workspace_sources().workspaces, .on_demand = true, .wants = wants, .decide = decide};
  return actor;
}

void declare_upkeep(const View& view, Plan& plan) {
  const bool is_subject_to_runs = !view.object().get("spec.started").boolean() && has_schedule(global_config(view));
  if (is_subject_to_runs || !backup_jobs(view).empty())
    plan.use({kind, view.key.ns(), view.key.name()}, Json::object({{"workspace", 1}}));
}

}  // namespace reckon::devworkspace
