#include "actors/workflow/workflow.hpp"

#include <algorithm>

#include "actors/workflow/boot.hpp"
#include "actors/workflow/rendering.hpp"
#include "events/object.hpp"

namespace reckon::workflow {
namespace {

constexpr std::int64_t longest_timeout_seconds = std::int64_t{100} * 365 * 24 * 3600;

enum class Stage : std::uint8_t { unrendered, preparing, running, post, idle };

Stage stage_of(const Json& workflow) {
  if (!workflow || is_terminating(workflow)) return Stage::idle;
  const std::string_view state = workflow.get("status.state").str();
  if (state.empty() || state == "STATE_PENDING") return Stage::unrendered;  // The latter is of an older Tinkerbell.
  if (state == "PREPARING") return Stage::preparing;
  if (state == "RUNNING") return Stage::running;
  return state == "POST" ? Stage::post : Stage::idle;
}

Wants wants(const View& view) {
  const Stage stage = stage_of(view.object());
  if (stage == Stage::unrendered) return wants_for_rendering(view);
  if (stage == Stage::preparing) return wants_for_boot(view, Phase::preparing);
  return stage == Stage::post ? wants_for_boot(view, Phase::post) : Wants{};
}

// The server offers a Workflow only to the agent that `agentID` names.
void hand_over(Draft& draft) {
  const Json current = draft.status.get("currentState.taskID");
  bool is_past_current = false;
  for (const Json& task : draft.status["tasks"].items()) {
    const Items actions = task["actions"].to_items();
    if (is_past_current && !actions.empty()) {
      if (actions.front()["state"].str() != "PENDING" || task["agentID"] == draft.status["agentID"]) return;
      draft.set("agentID", task["agentID"]);
      return draft.plan.because("a task has succeeded, and the next belongs to another agent");
    }
    if (task["id"] != current) continue;
    const auto succeeded = [](const Json& action) { return action["state"].str() == "SUCCESS"; };
    is_past_current = std::all_of(actions.begin(), actions.end(), succeeded);
  }
}

Json first_action(const Json& status) {
  for (const Json& task : status["tasks"].items()) {
    if (!task["actions"].empty()) return task["actions"].at(0);
  }
  return {};
}

// The action's own start time is the machine's, which may be anything.
void start_clock(Draft& draft) {
  if (!first_action(draft.status)["executionStart"]) return;
  const std::chrono::seconds timeout(
      std::clamp<std::int64_t>(draft.status["globalTimeout"].integer(), 0, longest_timeout_seconds));
  draft.set("globalExecutionStop", format_time(std::chrono::ceil<std::chrono::seconds>(draft.view.now) + timeout));
  draft.plan.because("its first action has started, and with it the global timeout");
}

void supervise(Draft& draft) {
  const std::optional<Instant> stop = parse_time(draft.status["globalExecutionStop"].str());
  if (stop && *stop <= draft.view.now) {
    draft.set("state", "TIMEOUT");
    return draft.plan.because("its global timeout has passed");
  }
  draft.plan.because("it is running");
  stop ? draft.plan.wake_by(std::min(*stop, draft.view.now + std::chrono::seconds(longest_timeout_seconds)))
       : start_clock(draft);
  hand_over(draft);
}

void prepare(Draft& draft) {
  if (!carry_out(draft, Phase::preparing)) return;
  draft.set("state", "PENDING");
  draft.plan.because("the machine is prepared, so its agent may begin");
}

void conclude(Draft& draft) {
  if (!carry_out(draft, Phase::post)) return;
  const Json last = draft.status.get("currentState.state");
  if (last.empty()) return draft.plan.because("the server has not said how its last action ended");
  draft.set("state", last);
  draft.plan.because("its last action has ended, and nothing is left to do to the machine");
}

void rest(const View& view, Plan& plan) {
  plan.forget_requests();
  forget_boot(plan);
  forget_rendering(plan);
  if (!view.subject) return plan.because("it is gone");
  if (is_terminating(view.object())) return plan.because("it is being deleted");
  const std::string state = abridged(view.object().get("status.state").str(), 40);
  plan.because(state == "PENDING" ? "it waits for its agent" : "it is " + state + ", so nothing is left to do");
}

void decide(const View& view, Plan& plan) {
  const Json workflow = view.object();
  Draft draft{.view = view, .plan = plan, .spec = workflow["spec"], .status = workflow["status"]};
  switch (stage_of(workflow)) {
    case Stage::unrendered:
      render(draft);
      break;
    case Stage::preparing:
      prepare(draft);
      break;
    case Stage::running:
      supervise(draft);
      break;
    case Stage::post:
      conclude(draft);
      break;
    case Stage::idle:
      return rest(view, plan);
  }
  // A decision that only waits for a read must not publish the status as it is: that would end a failed write's
  // back-off.
  if (draft.status != workflow["status"]) plan.publish(draft.status, draft.hold);
}

}  // namespace

const ActorKind& workflow_actor() {
  static const ActorKind actor{.name = "Workflow", .subject = &sources().workflows, .wants = wants, .decide = decide};
  return actor;
}

}  // namespace reckon::workflow
