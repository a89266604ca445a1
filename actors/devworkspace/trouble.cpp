#include "actors/devworkspace/trouble.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/devworkspace/identity.hpp"
#include "actors/devworkspace/sources.hpp"
#include "events/object.hpp"

namespace reckon::devworkspace {
namespace {

bool mentions(const Json& object, std::string_view words) {
  return object["message"].str().find(words) != std::string_view::npos;
}

// The webhook may be in the middle of its own roll-out.
bool is_webhook_outage(const Json& report) {
  return report["reason"].str() == "FailedCreate" && mentions(report, "failed calling webhook");
}

std::string with_message(std::string text, const Json& report) {
  return report["message"].empty() ? text : fmt::format("{}: {}", text, abridged(report["message"].str()));
}

std::string reported(const Json& condition) {
  return with_message(fmt::format("The Deployment reports {}", condition["reason"].str()), condition);
}

// The kubelet's message on a failed hook starts with the whole script, and ends with the commands' output, which may
// hold anything. Only the exit code between them is kept.
Json hook_failure(const Json& message) {
  constexpr std::string_view words = "exited with ";
  const std::string_view text = message.str();
  for (std::size_t at = text.find(words); at != std::string_view::npos; at = text.find(words, at + 1)) {
    const std::string_view rest = text.substr(at + words.size());
    const std::string_view code = rest.substr(0, rest.find_first_not_of("0123456789"));
    if (code.empty() || code.size() > 3 || !rest.substr(code.size()).starts_with(':')) continue;
    const bool was_cut_off = code == "124" || code == "137" || code == "143";
    return fmt::format(
        "the postStart commands exited with {}{}; with the annotation controller.devfile.io/debug-start, "
        "the container stays and /tmp/poststart-stderr.txt can be read",
        code, was_cut_off ? ", as they do when postStartTimeout runs out" : "");
  }
  return message;
}

Json message_of(const Json& report) {
  const bool is_hook = report["reason"] == "PostStartHookError" || report["reason"] == "FailedPostStartHook";
  return is_hook ? hook_failure(report["message"]) : report["message"];
}

template <class Predicate>
std::vector<Json> living_pods(const View& view, Predicate matches) {
  std::vector<Json> pods;
  for (const Fact& pod : view.observed(workspace_sources().pods)) {
    if (!is_terminating(pod->body) && matches(pod->body)) pods.push_back(pod->body);
  }
  return pods;
}

}  // namespace

Json stuck_containers(const Json& pod) {
  static const Json reasons = Json::array(
      {"CrashLoopBackOff", "ImagePullBackOff", "CreateContainerError", "RunContainerError", "PostStartHookError"});
  Items stuck;
  for (const std::string_view list : {"containerStatuses", "initContainerStatuses"}) {
    for (const Json& container : pod["status"][list].items()) {
      const Json state = container.get("state.waiting").or_else(container.get("state.terminated"));
      if (!reasons.contains(state["reason"])) continue;
      stuck.push_back(state.with("name", container["name"])
                          .with("init", list.starts_with("init"))
                          .with("message", message_of(state)));
    }
  }
  return Json(stuck).unless_empty();
}

Json fatal_conditions(const Json& deployment) {
  Items fatal;
  for (const Json& condition : deployment.get("status.conditions").items()) {
    const std::string_view reason = condition["reason"].str();
    if (reason == "FailedCreate" || reason == "ProgressDeadlineExceeded") fatal.push_back(condition);
  }
  return Json(fatal).unless_empty();
}

Json reduce_warning(const Json& event) {
  static const Json fatal_counts = Json::object({{"FailedPostStartHook", 1},
                                                 {"FailedMount", 3},
                                                 {"FailedScheduling", 1},
                                                 {"FailedCreate", 1},
                                                 {"ReplicaSetCreateError", 1}});
  const Json fatal_count = fatal_counts[event["reason"].str()];
  const std::int64_t count = std::max<std::int64_t>(event.get("series.count").or_else(event["count"]).integer(), 1);
  if (event.get("involvedObject.kind").str() != "Pod" || !fatal_count || count < fatal_count.integer()) return {};
  // OpenShift makes the certificate's Secret in its own time.
  if (is_webhook_outage(event) || mentions(event, "devworkspace-serving-cert-")) return {};
  // Without its count and times, an Event that recurs is no news.
  return Json::object({{"metadata", event["metadata"]},
                       {"involvedObject", event["involvedObject"]},
                       {"reason", event["reason"]},
                       {"message", message_of(event)}});
}

std::vector<Json> pods_of_deployment(const View& view, std::string_view id) {
  return living_pods(
      view, [&](const Json& pod) { return label(pod, workspace_id_label).str() == id && !label(pod, "job-name"); });
}

std::vector<Json> pods_of_job(const View& view, std::string_view job) {
  return living_pods(view, [&](const Json& pod) { return label(pod, "job-name").str() == job; });
}

std::string pod_trouble(const View& view, const std::vector<Json>& pods, const Json& ignored) {
  for (const Json& pod : pods) {
    for (const Json& container : pod.get("status.stuck").items()) {
      const Json reason = container["reason"];
      if (ignored.contains(reason == "PostStartHookError" ? "FailedPostStartHook" : reason)) continue;
      return with_message(fmt::format("{} {} is in {}", container["init"].boolean() ? "Init container" : "Container",
                                      container["name"].str(), reason.str()),
                          container);
    }
    for (const Fact& event : view.observed(workspace_sources().warnings)) {
      const Json reason = event->body["reason"];
      if (event->body.get("involvedObject.uid").str() != object_uid(pod) || ignored.contains(reason)) continue;
      return with_message(fmt::format("Pod {} has the Event {}", object_name(pod), reason.str()), event->body);
    }
  }
  return {};
}

std::string deployment_trouble(const Json& deployment) {
  for (const Json& condition : deployment.get("status.conditions").items()) {
    if (!is_webhook_outage(condition)) return reported(condition);
  }
  return {};
}

std::string webhook_outage(const Json& deployment) {
  const Json condition = deployment.get("status.conditions").find("reason", "FailedCreate");
  return is_webhook_outage(condition) ? reported(condition) : "";
}

}  // namespace reckon::devworkspace
