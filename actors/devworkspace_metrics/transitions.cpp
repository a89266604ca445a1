#include "actors/devworkspace_metrics/transitions.hpp"

#include "actors/devfile/vocabulary.hpp"
#include "actors/devworkspace/devworkspace.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

using Kind = Transition::Kind;

bool is_under_way(const Json& phase) { return phase == "Starting" || phase == "Running" || phase == "Failing"; }

std::string routing_class(const View& view) {
  const Json own = view.object().get("spec.routingClass");
  return (own.empty() ? effective_config(view).config.get("routing.defaultRoutingClass") : own).string();
}

std::string reason_of(const Json& failure) {
  const Json reason = failure["reason"];
  const bool is_known =
      reason == "BadRequest" || reason == "InfrastructureFailure" || reason == "WorkspaceEngineFailure";
  return is_known ? reason.string() : "Unknown";
}

// With this annotation it has run since its last start, and is at most recovering.
bool has_run(const Json& workspace) { return !annotation(workspace, started_at_annotation).is_null(); }

// The condition is as late as the first status was held back, but is all that a restart leaves.
Duration startup_time(const Json& conditions, Instant began, Instant now) {
  return now -
         std::min(began, parse_time(conditions.find("type", "Started")["lastTransitionTime"].str()).value_or(now));
}

// A start may go straight to Running or Failing, and is a start all the same.
std::vector<Transition> transitions_in(const View& view, const Json& status_patch, Instant began) {
  const Json workspace = view.object();
  const Json phase = status_patch["phase"];
  const Json conditions = status_patch["conditions"].or_else(workspace.get("status.conditions"));
  const std::string source =
      label(workspace, "controller.devfile.io/devworkspace-source").unless_empty().or_else("unknown").string();
  std::vector<Transition> found;
  if (const Json failure = conditions.find("type", "FailedStart"); failure && phase == "Failed")
    found.push_back({Kind::failed, source, reason_of(failure)});
  if (has_run(workspace)) return found;
  if (is_under_way(phase) && !is_under_way(workspace.get("status.phase")))
    found.push_back({Kind::started, source, routing_class(view)});
  if (phase == "Running")
    found.push_back({Kind::running, source, routing_class(view), startup_time(conditions, began, view.now)});
  return found;
}

}  // namespace

std::vector<Transition> Transitions::follow(const View& view, const Decision& decision) {
  if (view.key.kind() != devworkspace_actor().name) return {};
  std::vector<Transition> confirmed = settle(view);
  const Instant began = beginning(view);
  for (const Effect& effect : decision.effects) {
    const Json status = effect.verb == Verb::patch_status ? effect.body["status"] : Json();
    if (!status["phase"]) continue;
    unconfirmed_.insert_or_assign(view.key,
                                  Write{effect.slot, status["phase"].detached(), transitions_in(view, status, began)});
  }
  return confirmed;
}

Instant Transitions::beginning(const View& view) {
  const Json workspace = view.object();
  if (workspace.get("spec.started").boolean() && !has_run(workspace))
    return beginnings_.try_emplace(view.key, view.now).first->second;
  beginnings_.erase(view.key);
  return view.now;
}

// A write that got no answer is judged by the workspace, as it is next seen.
std::vector<Transition> Transitions::settle(const View& view) {
  const auto found = unconfirmed_.find(view.key);
  if (found == unconfirmed_.end()) return {};
  const std::optional<Result> result = view.result(found->second.slot);
  const bool is_answered = result && is_write(result->outcome.verb) && result->outcome.code != Outcome::unknown &&
                           result->outcome.code < 500;
  const bool is_applied = is_answered ? result->outcome.ok() : view.object().get("status.phase") == found->second.phase;
  std::vector<Transition> confirmed = is_applied ? std::move(found->second.transitions) : std::vector<Transition>();
  if (is_applied || is_answered || !view.subject) unconfirmed_.erase(found);
  return confirmed;
}

}  // namespace reckon::devworkspace
