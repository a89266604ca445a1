// The controller of StatefulSets. A revision is only a name here: there are no ControllerRevisions.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/cluster/reporting.hpp"
#include "adapters/sim/cluster/workloads.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::string_view revision_label = "controller-revision-hash";

using Pods = std::map<std::int64_t, Json, std::greater<>>;  // By ordinal, the highest first.

Pods pods_of(Site& site, const Json& set) {
  const std::string prefix = fmt::format("{}-", object_name(set));
  Pods pods;
  for (const Json& pod : claim_children(site, set, "Pod", prefix)) {
    const std::string_view name = object_name(pod);
    std::int64_t ordinal = 0;
    if (name.starts_with(prefix) &&
        std::from_chars(name.begin() + prefix.size(), name.end(), ordinal).ptr == name.end())
      pods.emplace(ordinal, pod);
  }
  return pods;
}

bool is_healthy(const Json& pod) { return holds(pod, "Ready") && !is_terminating(pod); }

Json new_pod(const Json& set, std::int64_t ordinal, std::string_view revision) {
  const std::string name = fmt::format("{}-{}", object_name(set), ordinal);
  const Json pod = pod_from_template(set);
  const Json labels = pod.get("metadata.labels")
                          .with(revision_label, revision)
                          .with("statefulset.kubernetes.io/pod-name", name)
                          .with("apps.kubernetes.io/pod-index", std::to_string(ordinal));
  return pod.with("metadata", pod["metadata"].with("name", name).with("labels", labels))
      .with("spec", pod["spec"].with("hostname", name).with("subdomain", set.get("spec.serviceName")));
}

// Makes or deletes at most one pod. Under OrderedReady an unhealthy pod holds everything up, even its own update.
void advance(Site& site, const Json& set, const Pods& pods, std::string_view revision) {
  const std::int64_t replicas = set.get("spec.replicas").integer();
  const bool ordered = set.get("spec.podManagementPolicy").str() != "Parallel";
  const auto remove = [&](const Json& pod) { site.server.remove(key_of(pod), controller_manager); };
  for (std::int64_t ordinal = 0; ordinal < replicas; ++ordinal) {
    const auto found = pods.find(ordinal);
    if (found == pods.end()) {
      create_child(site, set, new_pod(set, ordinal, revision));
      return;
    }
    if (has_ended(found->second) && !is_terminating(found->second)) return remove(found->second);
    if (ordered && !is_healthy(found->second)) return;
  }
  const Json strategy = set.get("spec.updateStrategy");
  const bool rolls = strategy["type"].str() == "RollingUpdate";
  for (const auto& [ordinal, pod] : pods) {
    const bool is_surplus = ordinal >= replicas;
    const bool is_outdated = rolls && ordinal >= strategy.get("rollingUpdate.partition").integer() &&
                             label(pod, revision_label).str() != revision;
    if ((is_surplus || is_outdated) && !is_terminating(pod)) return remove(pod);
    if (!is_healthy(pod) && (ordered || !is_surplus)) return;
  }
}

Json status_of(const Json& set, const Pods& pods, std::string_view revision) {
  const auto count = [&](const auto& counts) {
    return std::count_if(pods.begin(), pods.end(), [&](const auto& entry) { return counts(entry.second); });
  };
  const auto count_at = [&](std::string_view name) {
    return count([&](const Json& pod) { return !is_terminating(pod) && label(pod, revision_label).str() == name; });
  };
  const std::int64_t ready = count([](const Json& pod) { return holds(pod, "Ready"); });
  const std::int64_t updated = count_at(revision);
  const bool is_complete =
      updated == std::ssize(pods) && ready == updated && ready == set.get("spec.replicas").integer();
  const Json current = is_complete ? Json(revision) : set.get("status.currentRevision").or_else(revision);
  return Json::object({{"observedGeneration", object_generation(set)},
                       {"replicas", pods.size()},
                       {"readyReplicas", unless_zero(ready)},
                       {"availableReplicas", ready},
                       {"currentReplicas", unless_zero(count_at(current.str()))},
                       {"updatedReplicas", unless_zero(updated)},
                       {"currentRevision", current},
                       {"updateRevision", revision},
                       {"collisionCount", 0}});
}

}  // namespace

void tend_stateful_set(Site& site, const Json& set) {
  const std::string revision = fmt::format("{}-{}", object_name(set), template_hash(set));
  if (!is_terminating(set)) advance(site, set, pods_of(site, set), revision);
  write_status(site.server, set, status_of(set, pods_of(site, set), revision), controller_manager);
}

}  // namespace reckon::sim
