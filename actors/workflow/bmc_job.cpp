#include "actors/workflow/bmc_job.hpp"

#include <fmt/core.h>

#include "events/object.hpp"

namespace reckon::workflow {
namespace {

constexpr Duration wait_after_failed_look = 3s;
constexpr Condition job_failed{"BootJobFailed"};
constexpr Condition job_complete{"BootJobComplete", true, "Complete"};

Json record_of(const Json& status, const std::string& name) { return status.get("bootOptions.jobs")[name]; }

void record(Draft& draft, const std::string& name, const Json& entry) {
  draft.set("bootOptions.jobs", draft.status.get("bootOptions.jobs").with(name, entry));
}

// Upstream also records the uid of a leftover, until it has deleted that.
Json recorded_uid(const Json& status, const std::string& name) {
  const Json entry = record_of(status, name);
  return entry["existingJobDeleted"].boolean() ? entry["uid"].unless_empty() : Json();
}

Fact job_named(const View& view, std::string_view name) { return view.observed(sources().jobs, view.key.ns(), name); }

// Until the status has it, the memo holds the uid; or "", once a create may have left.
Json remembered_uid(const Plan& plan, const std::string& name) { return plan.recall("job")[name]; }
void remember_uid(Plan& plan, const std::string& name, const Json& uid) {
  plan.remember("job", Json().with(name, uid).unless_empty());
}

// The answer to a create counts even if the Job has gone again.
Json uid_of_ours(const Draft& draft, const std::string& name) {
  if (Json uid = recorded_uid(draft.status, name).or_else(remembered_uid(draft.plan, name).unless_empty())) return uid;
  std::vector<Fact> seen = draft.view.outcomes;
  seen.push_back(job_named(draft.view, name));
  for (const Fact& fact : seen) {
    if (fact && fact->topic == sources().jobs.id && fact->object.name() == name &&
        is_controlled_by(fact->body, draft.view.object()))
      return object_uid(fact->body);
  }
  return {};
}

// Returns true in the one decision whose view of the Workflow and of this Job has just been read live.
bool has_looked(Draft& draft, std::string_view name) {
  const Source& jobs = sources().jobs;
  const Key job(jobs.resource.kind, draft.view.key.ns(), name);
  // If both reads failed, as at a restart, the back-off of the Workflow's paces them.
  // If either has moved on meanwhile, as under another leader, the answers are to an older question.
  const Fact seen = job_named(draft.view, job.name());
  const std::string slot =
      fmt::format("look/{}/{}", draft.view.subject->note["version"].str(), seen ? object_uid(seen->body) : "");
  const std::optional<Result> result = draft.plan.subject_was_read() ? draft.view.result(slot) : std::nullopt;
  if (result && !result->outcome.ok() && result->outcome.code != 404) {
    draft.plan.wake_by(draft.view.now + wait_after_failed_look);
  } else if (result && result->outcome.target == job) {
    return true;
  } else if (draft.plan.read_subject()) {
    draft.plan.probe({.slot = slot, .verb = Verb::read, .source = std::string(jobs.id), .target = job});
  }
  draft.plan.because(fmt::format("it and the Job {} are read live, before anything is done about that", name));
  return false;
}

Json true_condition(const Json& job, std::string_view type) {
  const Json condition = job.get("status.conditions").find("type", type);
  return condition["status"].str() == "True" ? condition : Json();
}

JobProgress track(Draft& draft, const std::string& name, const Json& job) {
  if (const Json failure = true_condition(job, "Failed")) {
    const Json message = failure["message"].unless_empty().or_else("it gives no reason");
    draft.fail(job_failed, fmt::format("The Job {} failed: {}", name, message.str()));
  } else if (true_condition(job, "Completed")) {
    record(draft, name, record_of(draft.status, name).with("complete", true));
    draft.report(job_complete, fmt::format("The Job {} has completed", name));
    return JobProgress::complete;
  } else {
    draft.plan.because(fmt::format("it waits for the Job {}", name));
  }
  return JobProgress::unfinished;
}

bool are_jobs_unserved(const View& view) {
  return std::any_of(view.facts.begin(), view.facts.end(), [](const Fact& fact) {
    return fact->type == RecordType::served && !fact->body["served"].boolean();
  });
}

bool belongs_to_another(const View& view, const Json& job) {
  const Json owner = controller_of(job);
  return owner && (owner["kind"].str() != "Workflow" || owner["name"].str() != view.key.name());
}

void remove_leftover(Draft& draft, const Source& source, const Fact& leftover) {
  draft.plan.because(fmt::format("{} is left from an earlier run", leftover->object.text()));
  if (const std::string problem = draft.plan.remove(source, leftover); !problem.empty())
    draft.report(setup_failed, problem);
}

// Rufio finds a Job's Tasks by its name, and Tinkerbell's embedded API server has no garbage collector. The Job goes
// first, or Rufio would make its Tasks again.
bool clear_name(Draft& draft, const std::string& name) {
  const Fact job = job_named(draft.view, name);
  if (job && belongs_to_another(draft.view, job->body)) {
    draft.report(setup_failed, fmt::format("The Job {} exists and belongs to someone else; remove it", name));
    return false;
  }
  if (!has_looked(draft, name)) return false;
  if (job) {
    remove_leftover(draft, sources().jobs, job);
    return false;
  }
  const std::vector<Fact> tasks = draft.view.observed(sources().tasks);
  for (const Fact& task : tasks) remove_leftover(draft, sources().tasks, task);
  return tasks.empty();
}

}  // namespace

bool is_job_recorded(const View& view, const std::string& name) {
  return !recorded_uid(view.object()["status"], name).is_null();
}

std::vector<std::string> job_topics(const View& view, const std::string& name) {
  const std::string own = topic_of(sources().jobs, view.key.ns(), name);
  if (is_job_recorded(view, name)) return {own};
  return {own, tasks_topic(view.key.ns(), name), sources().jobs.served_topic()};
}

JobProgress follow_job(Draft& draft, const std::string& name) {
  if (record_of(draft.status, name)["complete"].boolean()) return JobProgress::complete;
  const Json uid = uid_of_ours(draft, name);
  if (!uid) return JobProgress::unmade;
  if (!recorded_uid(draft.status, name)) {
    remember_uid(draft.plan, name, uid);
    record(draft, name, Json::object({{"uid", uid}, {"existingJobDeleted", true}}));
    draft.retract(setup_failed.type);
    draft.report(setup_complete, fmt::format("The Job {} was created", name));
  }
  const Fact job = job_named(draft.view, name);
  if (job && object_uid(job->body) == uid.str()) return track(draft, name, job->body);
  if (has_looked(draft, name))
    draft.fail(job_failed, fmt::format("The Job {} was deleted before it ended, and is not made again", name));
  return JobProgress::unfinished;
}

void start_job(Draft& draft, const std::string& name, const Json& spec) {
  static const ChildKind made_once{.source = &sources().jobs};
  if (are_jobs_unserved(draft.view))
    return draft.report(setup_failed, "Boot modes need the CRD jobs.bmc.tinkerbell.org, which is not installed");
  if (job_named(draft.view, name)) forget_job(draft.plan);  // It is not ours, so no create of ours has landed.
  // After a first create, Tasks may be our own, and `ensure` does the looking.
  if (!remembered_uid(draft.plan, name) && !clear_name(draft, name)) return;
  remember_uid(draft.plan, name, "");
  draft.plan.because(fmt::format("its boot mode needs the Job {}", name));
  const Json marks = Json::object({{"tink-controller-auto-created", "true"}});
  const Json metadata = Json::object({{"labels", marks}, {"annotations", marks}});
  const ChildState made = draft.plan.ensure(
      {.kind = &made_once, .name = name, .object = Json::object({{"metadata", metadata}, {"spec", spec}})});
  if (made.problem.empty()) return;
  made.refused ? draft.fail(setup_failed, made.problem) : draft.report(setup_failed, made.problem);
}

bool clear_earlier_jobs(Draft& draft) {
  for (const Fact& job : draft.view.observed(sources().jobs)) {
    if (!is_controlled_by(job->body, draft.view.object())) continue;
    if (has_looked(draft, job->object.name())) remove_leftover(draft, sources().jobs, job);
    return false;
  }
  return true;
}

void forget_job(Plan& plan) { plan.remember("job", {}); }

}  // namespace reckon::workflow
