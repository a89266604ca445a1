#include "actors/workflow/boot.hpp"

#include <fmt/core.h>

#include "actors/common/absence.hpp"
#include "actors/workflow/bmc_job.hpp"
#include "actors/workflow/hardware.hpp"
#include "actors/workflow_template/render.hpp"
#include "events/object.hpp"

namespace reckon::workflow {
namespace {

Json options_of(const View& view) { return view.object().get("spec.bootOptions"); }
bool is_iso(std::string_view mode) { return mode == "iso" || mode == "isoboot"; }

Json custom_actions(const Json& options, Phase phase) {
  return options["custombootConfig"][phase == Phase::preparing ? "preparingActions" : "postActions"];
}

std::string_view toggled_path(Phase phase) {
  return phase == Phase::preparing ? "bootOptions.allowNetboot.toggledTrue" : "bootOptions.allowNetboot.toggledFalse";
}

bool must_toggle(const View& view, Phase phase) {
  return options_of(view)["toggleAllowNetboot"].boolean() &&
         !view.object()["status"].get(toggled_path(phase)).boolean();
}

// A restart may resume from a Workflow that has moved on since, so each process reads it before it asks for a toggle.
// So may another leader move it on, and then the Hardware has changed: it is read again. A check notes the Hardware's
// generation as the read leaves.
bool has_checked(const View& view, Plan& plan, Phase phase, std::int64_t needs_generation) {
  const Json occasion = Json::array({number(view.start->seq), phase == Phase::preparing});
  const auto suffices = [&](const Json& check) {
    return check["for"] == occasion && check["generation"].integer() >= needs_generation;
  };
  if (suffices(plan.recall("checked"))) return true;
  plan.remember("checked", {});  // The Hardware forgets what it needs once the request is withdrawn.
  if (plan.subject_was_read() && suffices(plan.recall("checking"))) {
    plan.remember("checked", plan.recall("checking"));
    plan.remember("checking", {});
    return true;
  }
  if (plan.read_subject())
    plan.remember("checking", Json::object({{"for", occasion}, {"generation", object_generation(hardware_of(view))}}));
  plan.because("it is read live, before its Hardware is toggled");
  return false;
}

void fail_for_hardware(Draft& draft, const Condition& failure) {
  draft.plan.because("its Hardware is not in sight, so that is read live");
  if (draft.spec["hardwareRef"].empty() ||
      is_surely_absent(draft.view, draft.plan, sources().hardware, hardware_key(draft.view)))
    draft.fail(failure, missing_hardware(draft.view));
}

bool toggle(Draft& draft, Phase phase) {
  const bool allow = phase == Phase::preparing;
  const Condition failure{allow ? "AllowNetbootTrue" : "AllowNetbootFalse", false};
  if (!hardware_of(draft.view)) {
    fail_for_hardware(draft, failure);
    return false;
  }
  const ToggleReport report = toggle_report(draft.view, allow);
  if (!report.finished && !has_checked(draft.view, draft.plan, phase, report.needs_generation)) return false;
  request_toggle(draft.view, draft.plan, allow, draft.plan.recall("checked")["generation"].integer());
  if (!report.problem.empty()) {
    report.finished ? draft.fail(failure, report.problem) : draft.report(failure, report.problem);
    return false;
  }
  draft.plan.because("it waits for its Hardware to be toggled");
  if (!report.finished) return false;
  draft.set(toggled_path(phase), true);
  draft.report({failure.type, true, "Complete"}, fmt::format("allowPXE is now {} on every interface", allow));
  return true;
}

Json power(std::string_view action) { return Json::object({{"powerAction", action}}); }

Json media(const Json& url) {  // With no URL, it ejects.
  return Json::object({{"virtualMediaAction", Json::object({{"kind", "CD"}, {"mediaURL", url}})}});
}

Json boot_once(std::string_view device, const Json& hardware) {
  Json efi;
  for (const Json& interface : hardware.get("spec.interfaces").items()) {
    if (interface.get("dhcp.uefi").boolean()) efi = true;
  }
  return Json::object(
      {{"oneTimeBootDeviceAction", Json::object({{"device", Json::array({device})}, {"efiBoot", efi}})}});
}

// As Go writes an action: optional fields that are false or empty are left out.
Json without_defaults(const Json& action) {
  Members parts = action.to_members();
  for (auto& [name, part] : parts) {
    if (!part.is_object()) continue;
    Members fields = part.to_members();
    std::erase_if(fields, [](const auto& field) {
      return field.first != "kind" && (field.second == Json(false) || field.second == Json(""));
    });
    part = fields;
  }
  return parts;
}

workflow_template::RenderedActions actions_for(const Json& options, Phase phase, const Json& hardware) {
  const std::string_view mode = options["bootMode"].str();
  if (mode == "netboot") return {Json::array({power("off"), boot_once("pxe", hardware), power("on")})};
  if (is_iso(mode)) {
    if (options["isoURL"].empty()) return {.error = "an ISO boot needs an isoURL"};
    if (phase == Phase::post) return {Json::array({media({})})};
    return {
        Json::array({power("off"), media({}), media(options["isoURL"]), boot_once("cdrom", hardware), power("on")})};
  }
  const auto rendered = workflow_template::render_boot_actions(custom_actions(options, phase), hardware);
  Items actions;
  for (const Json& action : rendered.actions.items()) actions.push_back(without_defaults(action));
  return {actions, rendered.error};
}

// Upstream's types and values for a Job that could not even be worked out, odd as they are.
Condition unprepared(std::string_view mode, Phase phase) {
  if (phase == Phase::post) return setup_failed;
  return {is_iso(mode) ? setup_complete.type : setup_failed.type, false};
}

void start(Draft& draft, Phase phase, const std::string& name) {
  const Json options = options_of(draft.view);
  const Condition failure = unprepared(options["bootMode"].str(), phase);
  const Json hardware = hardware_of(draft.view);
  if (!hardware) return fail_for_hardware(draft, failure);
  const auto wanted = actions_for(options, phase, hardware);
  if (!wanted.error.empty())
    return draft.fail(failure, fmt::format("The Job {} cannot be made: {}", name, wanted.error));
  const Json machine = hardware.get("spec.bmcRef.name");
  if (!machine)
    return draft.fail(setup_failed, fmt::format("The Hardware {} has no BMC: its bmcRef is missing",
                                                draft.spec["hardwareRef"].str()));
  const Json machine_reference = Json::object({{"name", machine}, {"namespace", draft.view.key.ns()}});
  start_job(draft, name, Json::object({{"machineRef", machine_reference}, {"tasks", wanted.actions}}));
}

}  // namespace

std::string job_name(const View& view, Phase phase) {
  const Json options = options_of(view);
  const std::string_view mode = options["bootMode"].str();
  const bool preparing = phase == Phase::preparing;
  std::string_view prefix;
  if (mode == "netboot" && preparing) prefix = "netboot";
  if (is_iso(mode)) prefix = preparing ? "iso-mount" : "iso-eject";
  if (mode == "customboot" && !custom_actions(options, phase).empty())
    prefix = preparing ? "customboot-preparing" : "customboot-post";
  return prefix.empty() ? "" : fmt::format("{}-{}", prefix, view.key.name());
}

Wants wants_for_boot(const View& view, Phase phase) {
  Wants wants;
  const std::string job = job_name(view, phase);
  if (!job.empty()) wants.topics = job_topics(view, job);
  if (must_toggle(view, phase) || (!job.empty() && !is_job_recorded(view, job)))
    wants.topics.push_back(topic_of(sources().hardware, view.key.ns(), view.object().get("spec.hardwareRef").str()));
  if (must_toggle(view, phase) && hardware_of(view)) wants.asks.push_back(hardware_key(view));
  return wants;
}

bool carry_out(Draft& draft, Phase phase) {
  if (must_toggle(draft.view, phase) && !toggle(draft, phase)) return false;
  const std::string name = job_name(draft.view, phase);
  if (name.empty()) return true;
  const JobProgress progress = follow_job(draft, name);
  if (progress == JobProgress::unmade) start(draft, phase, name);
  return progress == JobProgress::complete;
}

void forget_boot(Plan& plan) {
  for (const std::string_view key : {"checking", "checked"}) plan.remember(key, {});
  forget_job(plan);
}

}  // namespace reckon::workflow
