#include "actors/workflow/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/common/plan.hpp"
#include "actors/common/refusal.hpp"
#include "actors/workflow/system.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"

namespace reckon::workflow {
namespace {

constexpr std::string_view kind = "Hardware";
constexpr std::string_view fence_annotation = "reckon/fence";
constexpr Duration longest_late_write = 2min;  // Twice the time after which the API server gives a request up.

// A request is a counter of the tally, whose count is the generation. The answer and the memo map the finished ones to
// a refusal, or to "".
std::string_view request_prefix(bool allow) { return allow ? "!allow " : "!forbid "; }

std::string request_of(const View& workflow, bool allow) {
  return fmt::format("{}{} {}", request_prefix(allow), workflow.key.name(), object_uid(workflow.object()));
}

// A merge patch replaces a list whole. The write is conditional, so another's edit is read and kept.
Json toggling(const Json& hardware, bool allow) {
  Items interfaces = hardware.get("spec.interfaces").to_items();
  for (Json& interface : interfaces) interface = interface.with_path("netboot.allowPXE", allow);
  return interfaces.empty() ? Json::object() : Json().with_path("spec.interfaces", interfaces);
}

Json version_of(const View& view) { return view.subject ? view.subject->note["version"] : Json(); }

// A write that got no answer may still land, until the Hardware changes. The actor uses itself, to live that long.
void mind_late_write(const View& view, Plan& plan) {
  const auto result = view.result("edit");
  if (result && is_write(result->outcome.verb) &&
      (result->outcome.code == Outcome::unknown || result->outcome.code >= 500))
    plan.remember("lateUntil", unix_micros(view.now + longest_late_write));
  const Instant until = from_unix_micros(plan.recall("lateUntil").integer());
  if (plan.recall("from") != version_of(view)) plan.remember("from", {});
  if (until <= view.now || until > view.now + longest_late_write || !plan.recall("from"))
    return plan.remember("lateUntil", {});
  plan.use(view.key, Json::object({{"!late", 1}}));
  plan.wake_by(until);
}

struct Progress {
  Members finished;
  bool outdated = false;  // Requests wait, since the Hardware has changed since they were made.
};

// Returns the refusal or "" once it is over.
std::optional<std::string> toggle(const View& view, Plan& plan, bool allow, std::int64_t generation,
                                  Progress& progress) {
  if (const auto result = view.result("edit"); result && plan.recall("writing") == Json(allow)) {
    if (is_refusal(result->outcome)) return plan.edit_problem();
    if (result->outcome.ok() && is_write(result->outcome.verb)) return "";
  }
  if (!view.subject) return std::nullopt;  // Those who wait see that for themselves.
  Json patch = toggling(view.object(), allow);
  const bool is_so = apply_merge_patch(view.object(), patch) == view.object();
  // A late write could undo it, unless some change makes that conflict.
  if (is_so && plan.recall("lateUntil"))
    patch = Json().with_path("metadata.annotations", Json::object({{fence_annotation, version_of(view)}}));
  if (!is_so && generation < object_generation(view.object())) {
    plan.because("it has changed since a Workflow asked for a toggle, so that Workflow has to ask again");
    progress.outdated = true;
    return std::nullopt;
  }
  if (plan.edit(patch)) return "";
  plan.remember("writing", allow);
  plan.remember("from", version_of(view));
  plan.because(allow ? "a Workflow needs it to boot from the network" : "a Workflow no longer needs it to netboot");
  return std::nullopt;
}

// Returns whether no request in this direction is left.
bool serve(const View& view, Plan& plan, bool allow, Progress& progress) {
  Members& finished = progress.finished;
  std::vector<std::string> waiting;
  std::int64_t generation = 0;
  for (const auto& [request, count] : view.tally().members()) {
    if (!request.starts_with(request_prefix(allow)) || finished.contains(request)) continue;
    waiting.emplace_back(request);
    generation = std::max(generation, count.integer());
  }
  if (waiting.empty()) return true;
  const std::optional<std::string> end = toggle(view, plan, allow, generation, progress);
  if (!end) return false;
  for (const std::string& request : waiting) finished.emplace(request, *end);
  return true;
}

void decide(const View& view, Plan& plan) {
  mind_late_write(view, plan);
  Progress progress{.finished = plan.recall("finished").to_members()};
  Members& finished = progress.finished;
  std::erase_if(finished, [&](const auto& entry) { return !view.tally()[entry.first]; });
  plan.because(view.subject ? "no Workflow waits for it to be toggled" : "it does not exist");
  if (serve(view, plan, false, progress) && serve(view, plan, true, progress)) {
    plan.forget_requests();
    plan.remember("writing", {});
  }
  plan.remember("finished", Json(finished).unless_empty());
  plan.answer(Json::object({{"finished", finished},
                            {"problem", Json(plan.edit_problem()).unless_empty()},
                            {"needs", progress.outdated ? view.object().get("metadata.generation") : Json()}}));
}

}  // namespace

const ActorKind& hardware_actor() {
  static const ActorKind actor{.name = kind,
                               .subject = &sources().hardware,
                               .on_demand = true,
                               .wants = [](const View&) { return Wants{.tally = true}; },
                               .decide = decide};
  return actor;
}

Key hardware_key(const View& view) { return {kind, view.key.ns(), view.object().get("spec.hardwareRef").str()}; }

void request_toggle(const View& view, Plan& plan, bool allow, std::int64_t generation) {
  plan.use(hardware_key(view), Json::object({{request_of(view, allow), std::max<std::int64_t>(generation, 1)}}));
}

ToggleReport toggle_report(const View& view, bool allow) {
  const Json answer = view.answer_of(hardware_key(view));
  const Json end = answer["finished"][request_of(view, allow)];
  return {.finished = !end.is_null(),
          .problem = end.or_else(answer["problem"]).string(),
          .needs_generation = answer["needs"].integer()};
}

}  // namespace reckon::workflow
