#include "actors/common/pod_health.hpp"

#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "events/time.hpp"

namespace reckon {
namespace {

Json condition(const Json& pod, std::string_view type) { return pod.get("status.conditions").find("type", type); }

std::string with_detail(std::string text, const Json& detail) {
  return detail.empty() ? text : fmt::format("{}: {}", text, abridged(detail.str()));
}

// Recorders of the newer API leave `lastTimestamp` empty.
Instant time_of(const Json& event) {
  for (const std::string_view path : {"series.lastObservedTime", "lastTimestamp", "eventTime"}) {
    if (const auto time = parse_time(event.get(path).str())) return *time;
  }
  return {};
}

}  // namespace

// No decider reads why a container restarted, but `reckon why` does.
Json pod_shape() {
  const Json container = parse_json(R"({"name": true, "state": {"waiting": true}, "restartCount": true,
                                        "lastState": {"terminated": {"reason": true, "exitCode": true}}})");
  return parse_json(R"({"metadata": {"ownerReferences": {"uid": true, "controller": true}},
      "spec": {"nodeName": true, "containers": {"name": true}, "initContainers": {"name": true}},
      "status": {"phase": true, "podIP": true,
                 "conditions": {"type": true, "status": true, "reason": true, "message": true}}})")
      .with_path("status.containerStatuses", container)
      .with_path("status.initContainerStatuses", container);
}

bool is_ready(const Json& pod) {
  return pod.get("status.phase").str() == "Running" && condition(pod, "Ready")["status"].str() == "True";
}

bool is_scheduled(const Json& pod) { return !pod.get("spec.nodeName").empty(); }

std::string scheduling_failure(const Json& pod) {
  const Json scheduled = condition(pod, "PodScheduled");
  const std::string_view reason = scheduled["reason"].str();
  const bool failed = reason == "Unschedulable" || reason == "SchedulingGated" || reason == "SchedulerError";
  if (!failed || scheduled["status"].str() == "True") return {};
  return with_detail(fmt::format("The pod has no node ({})", reason), scheduled["message"]);
}

std::string container_failure(const Json& pod) {
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Json& container : pod["status"][list].items()) {
      const Json waiting = container.get("state.waiting");
      const std::string_view reason = waiting["reason"].str();
      if (reason != "CrashLoopBackOff" && reason != "ImagePullBackOff") continue;
      return with_detail(fmt::format("{} {} is in {}", list.starts_with("init") ? "Init container" : "Container",
                                     container["name"].str(), reason),
                         waiting["message"]);
    }
  }
  return {};
}

Source warning_source(std::string_view id, Json (*about_us)(const Json&)) {
  return {
      .id = id,
      .resource = {"v1", "Event", "events"},
      .field_selector = "type=Warning",
      .shape = parse_json(R"({"involvedObject": {"kind": true, "name": true, "uid": true}, "reason": true,
              "message": true, "lastTimestamp": true, "eventTime": true, "series": {"lastObservedTime": true}})"),
      .refine = about_us,
      .topics = [](const Json& event) { return std::vector{warning_topic(event.get("involvedObject.uid").str())}; }};
}

std::string warning_topic(std::string_view uid) { return fmt::format("warnings:{}", uid); }

std::string newest_warning(const std::vector<Fact>& events, std::string_view uid) {
  // Most Events are timed to the second, so the server's order settles a tie.
  const auto is_before = [](const Record& a, const Record& b) {
    if (time_of(a.body) != time_of(b.body)) return time_of(a.body) < time_of(b.body);
    return is_older(a.note["version"].str(), b.note["version"].str());
  };
  Fact newest;
  for (const Fact& event : events) {
    if (event->body.get("involvedObject.uid").str() == uid && (!newest || is_before(*newest, *event))) newest = event;
  }
  return newest ? with_detail(newest->body["reason"].or_else("Warning").string(), newest->body["message"]) : "";
}

}  // namespace reckon
