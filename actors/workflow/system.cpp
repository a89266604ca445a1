#include "actors/workflow/system.hpp"

#include <fmt/core.h>

#include "actors/workflow/hardware.hpp"
#include "actors/workflow/reference_rules.hpp"
#include "actors/workflow/workflow.hpp"
#include "events/object.hpp"
#include "events/sensitivity.hpp"

namespace reckon {
namespace workflow {
namespace {

constexpr std::string_view core_version = "tinkerbell.org/v1alpha1";
constexpr std::string_view bmc_version = "bmc.tinkerbell.org/v1alpha1";
constexpr std::string_view job_label = "owner-name";  // Which Rufio gives a Job's Tasks.

// Tasks that another controller rendered for a Hardware may hold Secrets, since its rules are unknown. They count as
// annotated.
Json marked_unless_vouched_for(const Json& workflow) {
  const Json message = workflow.get("status.conditions").find("type", rendered_condition)["message"];
  const bool is_doubtful = !workflow.get("status.tasks").empty() && !workflow.get("spec.hardwareRef").empty() &&
                           message.str() != rendered_without_secrets;
  const Json mark = is_doubtful ? Json("true") : annotation(workflow, sensitive_annotation);
  return workflow.with_path("metadata.annotations", Json::object({{sensitive_annotation, mark}}).unless_empty());
}

// Workflows read a Hardware themselves. Its actor lives only while one of them has it toggled.
std::vector<std::string> hardware_topics(const Json& hardware) {
  return {topic_of(sources().hardware, object_namespace(hardware), object_name(hardware))};
}

std::vector<std::string> task_topics(const Json& task) {
  return {tasks_topic(object_namespace(task), label(task, job_label).str())};
}

std::vector<const Source*> sources_for(const Json& /*settings*/) {
  const Sources& own = sources();
  return {&own.workflows, &own.templates, &own.hardware, &own.jobs, &own.tasks};
}

}  // namespace

const Sources& sources() {
  static const Sources all{
      .workflows = {.id = "tinkerbell/workflows",
                    .resource = {core_version, "Workflow", "workflows"},
                    .shape = parse_json(R"({"spec": true, "status": true})")
                                 .with_path("metadata.annotations", Json::object({{sensitive_annotation, true}})),
                    .refine = marked_unless_vouched_for},
      .templates = {.id = "tinkerbell/templates",
                    .resource = {core_version, "Template", "templates"},
                    .shape = parse_json(R"({"spec": {"data": true}})")},
      .hardware = {.id = "tinkerbell/hardware",
                   .resource = {core_version, "Hardware", "hardware"},
                   .shape = true,  // A template may read any of it.
                   .topics = hardware_topics},
      .jobs = {.id = "tinkerbell/jobs",
               .resource = {bmc_version, "Job.bmc.tinkerbell.org", "jobs"},
               .shape = parse_json(R"({"status": {"conditions": true},
                   "metadata": {"ownerReferences": {"kind": true, "name": true, "uid": true, "controller": true}}})"),
               .optional = true},
      .tasks = {.id = "tinkerbell/tasks",
                .resource = {bmc_version, "Task.bmc.tinkerbell.org", "tasks"},
                .label = job_label,
                .shape = Json::object(),
                .topics = task_topics,
                .optional = true}};
  return all;
}

std::string topic_of(const Source& source, std::string_view ns, std::string_view name) {
  return source.topic({source.resource.kind, ns, name});
}

std::string tasks_topic(std::string_view ns, std::string_view job_name) {
  return fmt::format("tinkerbell/tasks-of:{}/{}", ns, job_name);
}

}  // namespace workflow

const System& tinkerbell_system() {
  static const System system{
      .name = "tinkerbell",
      .settings = {{workflow::allow_setting, "TINKERBELL_TINK_CONTROLLER_REFERENCE_ALLOW_LIST_RULES", "",
                    "Quamina patterns, joined by |, of the Hardware references that templates may read"},
                   {workflow::deny_setting, "TINKERBELL_TINK_CONTROLLER_REFERENCE_DENY_LIST_RULES", "",
                    "Patterns of those that they may not, unless allowed. With none, all are denied"}},
      .kinds = {&workflow::workflow_actor(), &workflow::hardware_actor()},
      .sources = workflow::sources_for};
  return system;
}

}  // namespace reckon
