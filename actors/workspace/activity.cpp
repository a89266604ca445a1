#include "actors/workspace/activity.hpp"

#include <fmt/core.h>

#include "actors/workspace/probe.hpp"
#include "actors/workspace/sources.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "events/selector.hpp"

namespace reckon::workspace {
namespace {

constexpr std::int64_t default_interval_seconds = 3600;
constexpr std::int64_t default_retry_seconds = 300;
constexpr Duration tolerated_clock_skew = 1min;

// The memo's keys.
constexpr std::string_view probed_run = "probing";   // The lastRunningTime under which the open probe began.
constexpr std::string_view unpublished = "finding";  // {after, activity}: changes to the probe that began at `after`.
constexpr std::string_view verdict = "pause";        // The generation that was found idle.

bool selects(const Json& match, const Json& labels) {
  return !match || selector_matches(match["selector"], labels).value_or(false);
}

// The settings of the first rule that matches, unless it exempts the Workspace.
Json pause_rule(const View& view, const Blueprint& blueprint) {
  const Fact ns = view.observed(sources().namespaces, "", view.key.ns());
  const Json namespace_labels = ns ? ns->body.get("metadata.labels") : Json();
  Members size_labels;
  for (const Json& entry : blueprint.size.value.get("spawner.labels").items())
    size_labels[entry["key"].string()] = entry["value"];

  for (const Json& rule : blueprint.kind["activityRules"].items()) {
    const Json effect = rule.get("effect.pauseWorkspace");
    if (!effect) continue;
    const Json by_namespace = rule.get("match.matchNamespace");
    const Json by_size = rule.get("match.matchPodConfig");
    // A rule that cannot be read might have been the exemption.
    for (const Json& match : {by_namespace, by_size}) {
      if (match && !selector_matches(match["selector"], {}).has_value()) return {};
    }
    if (selects(by_namespace, namespace_labels) && selects(by_size, size_labels))
      return effect.boolean() ? rule["config"] : Json();
  }
  return {};
}

std::int64_t eligible_after(const Json& activity, const Json& rule) {
  const std::int64_t last = activity["lastActivity"].integer();
  return last > 0 ? last + 1000 * rule["secondsSinceActive"].integer() : 0;
}

bool is_idle(const Json& status, const Json& activity, const Json& rule, Instant now) {
  const std::int64_t eligible = eligible_after(activity, rule);
  const std::int64_t running_ms = unix_millis(now) - status["lastRunningTime"].integer();
  return rule && eligible > 0 && eligible <= unix_millis(now) &&
         running_ms >= 1000 * rule["minRunningSeconds"].integer();
}

Instant next_probe(const Json& probe, const Json& last, Instant now) {
  const Instant started = from_unix_micros(1000 * last["startTime"].integer());
  if (!last || started > now + tolerated_clock_skew) return now;
  return started + std::chrono::seconds(last["result"].str() == "Success"
                                            ? probe["probeIntervalSeconds"].integer(default_interval_seconds)
                                            : probe["minProbeIntervalSeconds"].integer(default_retry_seconds));
}

Json as_patch(const Finding& finding) {
  return Json::object({{"lastProbe", Json::object({{"startTime", finding.started_ms},
                                                   {"endTime", finding.ended_ms},
                                                   {"result", finding.result},
                                                   {"message", finding.message}})},
                       {"lastUpdate", finding.result == "Success" ? Json(finding.ended_ms) : Json()},
                       {"lastActivity", finding.last_activity_ms ? Json(*finding.last_activity_ms) : Json()}});
}

class Watcher {
 public:
  Watcher(const View& view, Plan& plan, const Blueprint& blueprint, const Json& status)
      : view_(view),
        plan_(plan),
        blueprint_(blueprint),
        status_(status),
        activity_(status["activity"]),
        published_probe_(activity_.get("lastProbe.startTime")),
        rule_(pause_rule(view, blueprint)) {}

  Json run(const Json& pod) {
    recall_finding();
    take_result();
    // A verdict that could not be carried out at once yields to a changed rule, and to the next probe.
    if (!is_idle(status_, activity_, rule_, view_.now)) plan_.remember(verdict, {});
    if (!view_.is_open(probe_slot)) probe_when_due(pod);
    const Json rules =
        Json().with_path("pauseWorkspace.eligibleAfter", rule_ ? Json(eligible_after(activity_, rule_)) : Json());
    return status_.with("activity", activity_.with("rules", rules));
  }

 private:
  void recall_finding() {
    const Json finding = plan_.recall(unpublished);
    if (!finding) return;
    if (finding["after"] != published_probe_) return plan_.remember(unpublished, {});
    activity_ = apply_merge_patch(activity_, finding["activity"]);
  }

  void take_result() {
    const auto result = view_.result(probe_slot);
    if (!result) return;
    // One that began in an earlier run says nothing of this one, and one that a restart cut off has no result.
    if (plan_.recall(probed_run) == status_["lastRunningTime"] && result->outcome.result)
      adopt(read_probe(result->outcome));
    plan_.remember(probed_run, {});
  }

  void adopt(const Finding& finding) {
    activity_ = apply_merge_patch(activity_, as_patch(finding));
    plan_.remember(unpublished, Json::object({{"after", published_probe_}, {"activity", activity_}}));
    const bool idle = finding.result == "Success" && is_idle(status_, activity_, rule_, view_.now);
    plan_.remember(verdict, idle ? Json(object_generation(blueprint_.workspace)) : Json());
    plan_.because(finding.message);
  }

  void probe_when_due(const Json& pod) {
    const auto due = [&] {
      return next_probe(blueprint_.inherited("activityProbe"), activity_["lastProbe"], view_.now);
    };
    if (due() > view_.now) return plan_.wake_by(due());
    const auto planned = plan_probe(blueprint_, pod, view_.now);
    if (const auto* effect = std::get_if<Effect>(&planned)) {
      plan_.remember(probed_run, status_["lastRunningTime"]);
      return plan_.probe(*effect);
    }
    adopt(std::get<Finding>(planned));
    plan_.wake_by(due());
  }

  const View& view_;
  Plan& plan_;
  const Blueprint& blueprint_;
  Json status_;
  Json activity_;
  Json published_probe_;
  Json rule_;
};

}  // namespace

Json with_activity(const View& view, Plan& plan, const Blueprint& blueprint, const Json& pod, const Json& status) {
  // The user's own edit overrules the verdict.
  if (plan.recall(verdict) != Json(object_generation(blueprint.workspace))) plan.remember(verdict, {});
  return Watcher(view, plan, blueprint, status).run(pod);
}

void pause_if_idle(const View& view, Plan& plan) {
  if (!plan.recall(verdict)) return;
  const Instant last_active = from_unix_micros(1000 * view.object().get("status.activity.lastActivity").integer());
  const std::string why = fmt::format("Pausing the Workspace, which has been idle since {}", format_time(last_active));
  plan.edit(Json().with_path("spec.paused", true));
  plan.because(why);
  if (plan.is_writing_subject()) plan.announce({.reason = "Idle", .message = why});
}

void forget_activity(Plan& plan) {
  for (const std::string_view key : {probed_run, unpublished, verdict}) plan.remember(key, {});
}

}  // namespace reckon::workspace
