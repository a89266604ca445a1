#include "actors/devworkspace_upkeep/schedule.hpp"

#include <fmt/core.h>

#include "actors/common/plan.hpp"
#include "actors/common/stamp.hpp"
#include "actors/common/validation.hpp"
#include "actors/devworkspace_upkeep/cron.hpp"
#include "actors/operator_config/merge.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

constexpr std::string_view kind = "DevWorkspaceSchedule";
// A mark from further in the future is not believed: a run at that time would prune what is still young.
constexpr Duration tolerated_skew = 1min;

struct Job {
  std::string_view name;
  std::string_view field;  // Of the config's `workspace`.
  std::string_view annotation;
  std::string_view condition;
};
constexpr Job pruning{"pruning", "cleanupCronJob", "reckon/pruning", "PruningScheduled"};
constexpr Job backup{"backup", "backupCronJob", "reckon/backup", "BackupScheduled"};

// The schedule counts from `since`: the time of the latest run, or that at which the settings were first seen.
struct Mark {
  Instant since;
  bool ran = false;
};

std::string text_of(const Mark& mark, const Json& settings) {
  return Json::object({{mark.ran ? "ran" : "set", format_time(mark.since)}, {"settings", digest(settings)}}).dump();
}

std::optional<Mark> mark_in(const Json& text, const Json& settings, Instant now) {
  try {
    const Json mark = parse_json(text.or_else("{}").str());
    const std::optional<Instant> since = parse_time(mark["ran"].or_else(mark["set"]).str());
    if (!since || *since > now + tolerated_skew || mark["settings"] != digest(settings)) return std::nullopt;
    return Mark{*since, !mark["ran"].is_null()};
  } catch (const JsonError&) {
    return std::nullopt;
  }
}

class Scheduler {
 public:
  Scheduler(const View& view, Plan& plan)
      : view_(view),
        plan_(plan),
        now_(std::chrono::floor<std::chrono::seconds>(view.now)),
        config_(merge_config(default_config(), view.object()["config"])["workspace"]),
        status_(view.object()["status"].or_else(Json::object())) {}

  void run() {
    const std::string about_pruning = attend(pruning);
    const std::string about_backup = attend(backup);
    plan_.answer(runs_);
    plan_.because(fmt::format("pruning {}, and backup {}", about_pruning, about_backup));
    // In one write, so that a workspace that is due for both hears of both at once.
    if (!marks_.empty()) plan_.edit(Json().with_path("metadata.annotations", marks_));
    if (const Json latest = runs_[backup.name]["time"]) status_ = status_.with("lastBackupTime", latest);
    if (status_ != view_.object()["status"].or_else(Json::object())) plan_.publish(status_);
  }

 private:
  // Returns how the job stands, in words.
  std::string attend(const Job& job) {
    const Json settings = config_[job.field];
    std::string problem;
    if (settings["enable"].boolean()) {
      try {
        const Cron cron(settings["schedule"].str());
        report(job, {});
        return follow(job, cron, settings);
      } catch (const CronError& error) {
        problem =
            fmt::format("{}.schedule {} is invalid: {}", job.field, cite(settings["schedule"].str()), error.what());
      }
    }
    report(job, problem);
    if (annotation(view_.object(), job.annotation)) marks_.emplace(job.annotation, Json());
    return problem.empty() ? "is off" : fmt::format("is off ({})", problem);
  }

  std::string follow(const Job& job, const Cron& cron, const Json& settings) {
    const std::optional<Mark> mark = mark_in(annotation(view_.object(), job.annotation), settings, now_);
    if (mark && mark->ran)
      runs_ = runs_.with(job.name, Json::object({{"time", format_time(mark->since)}, {"settings", settings}}));
    if (const Instant due = cron.next_after(mark ? mark->since : now_); mark && due > now_) {
      plan_.wake_by(due);
      return "is next due at " + format_time(due);
    }
    marks_.emplace(job.annotation, text_of({now_, mark.has_value()}, settings));
    return mark ? "runs now" : "has new settings";
  }

  // A job has a condition only while something is wrong with it.
  void report(const Job& job, const std::string& problem) {
    const Json before = status_["conditions"].find("type", job.condition);
    if (before["message"].str() == problem) return;
    Items conditions = status_["conditions"].to_items();
    std::erase(conditions, before);
    if (!problem.empty()) {
      conditions.push_back(
          Json::object({{"type", job.condition},
                        {"status", "False"},
                        {"reason", "InvalidSchedule"},
                        {"message", problem},
                        {"lastTransitionTime", before["lastTransitionTime"].or_else(format_time(now_))}}));
    }
    status_ = status_.with("conditions", Json(conditions).unless_empty());
  }

  const View& view_;
  Plan& plan_;
  Instant now_;
  Json config_;
  Json status_;
  Json runs_ = Json::object();
  Members marks_;  // The annotations that are to change.
};

void decide(const View& view, Plan& plan) {
  if (view.key == schedule_key(view)) return Scheduler(view, plan).run();
  plan.because("only the global config has schedules");
}

std::optional<Run> latest(const View& view, const Job& job) {
  const Json run = view.answer_of(schedule_key(view))[job.name];
  const std::optional<Instant> time = parse_time(run["time"].str());
  return time ? std::optional(Run{*time, run["settings"]}) : std::nullopt;
}

}  // namespace

const ActorKind& schedule_actor() {
  static const ActorKind actor{.name = kind,
                               .subject = &operator_config_source(),
                               .wants = [](const View&) { return Wants{}; },
                               .decide = decide};
  return actor;
}

Key schedule_key(const View& view) {
  const Key config = global_config_key(view);
  return {kind, config.ns(), config.name()};
}

std::optional<Run> latest_pruning(const View& view) { return latest(view, pruning); }

std::optional<Run> latest_backup(const View& view) { return latest(view, backup); }

bool has_schedule(const Json& config) {
  const Json jobs = config["workspace"];
  return jobs[pruning.field]["enable"].boolean() || jobs[backup.field]["enable"].boolean();
}

}  // namespace reckon::devworkspace
