#include "actors/workspace/state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/claim/claim.hpp"
#include "actors/common/pod_health.hpp"
#include "actors/workspace/sources.hpp"
#include "events/object.hpp"

namespace reckon::workspace {
namespace {

// A claim that is not bound is normal while it waits for its first pod, so it counts only if the scheduler says so.
std::string claim_in_the_way(const View& view, bool scheduler_waits_for_binding) {
  for (const Key& claim : claims_of(view.object())) {
    const auto because = [&](std::string_view what) {
      return fmt::format("PersistentVolumeClaim {} {}", claim.name(), what);
    };
    switch (claim_state(view, claim)) {
      case ClaimState::missing:
        return because("does not exist");
      case ClaimState::terminating:
        return because("is being deleted");
      case ClaimState::lost:
        return because("has lost its volume");
      case ClaimState::pending:
        if (scheduler_waits_for_binding) return because("is not bound");
        break;
      case ClaimState::bound:
        break;
    }
  }
  return {};
}

std::string warning_about(const View& view, const Json& object) {
  return newest_warning(view.observed(sources().warnings), object_uid(object));
}

State without_pod(const View& view, const Json& stateful_set) {
  const std::string warning = warning_about(view, stateful_set);
  if (!warning.empty()) return {"Error", "The StatefulSet has no pod. " + warning};
  return {"Unknown", "Waiting for the StatefulSet to make its pod", true, true};
}

State while_not_ready(const View& view, const Json& pod) {
  for (std::string cause : {scheduling_failure(pod), container_failure(pod)}) {
    if (!cause.empty()) return {"Error", std::move(cause)};
  }
  if (const std::string warning = warning_about(view, pod); !warning.empty())
    return {"Error", "The pod is not ready. " + warning};
  const std::string_view phase = pod.get("status.phase").str();
  if (phase == "Pending") return {"Pending", "The pod is starting", true, true};
  return {"Unknown", fmt::format("The pod is {} but not ready, for no known reason", phase), true};
}

}  // namespace

std::vector<Key> claims_of(const Json& workspace) {
  const Json volumes = workspace.get("spec.podTemplate.volumes");
  std::vector<Key> claims;
  const auto add = [&](const Json& name) {
    Key claim = claim_key(object_namespace(workspace), name.str());
    if (!name.empty() && std::find(claims.begin(), claims.end(), claim) == claims.end())
      claims.push_back(std::move(claim));
  };
  add(volumes["home"]);
  for (const Json& data : volumes["data"].items()) add(data["pvcName"]);
  return claims;
}

Fact pod_of(const View& view, const Json& stateful_set) {
  const Fact pod = view.observed(sources().pods, view.key.ns(), fmt::format("{}-0", object_name(stateful_set)));
  return pod && is_controlled_by(pod->body, stateful_set) ? pod : nullptr;
}

Revision revision_of(const Json& pod, const ChildState& stateful_set) {
  if (!stateful_set.current) return Revision::unknown;
  const Json status = stateful_set.live["status"];
  const std::int64_t generation = object_generation(stateful_set.live);
  if (status["observedGeneration"].integer() < generation)
    return generation == 1 ? Revision::current : Revision::unknown;
  return label(pod, revision_label) == status["updateRevision"] ? Revision::current : Revision::outdated;
}

State state_of(const View& view, const ChildState& stateful_set, const Json& pod) {
  const bool paused = view.object().get("spec.paused").boolean();
  if (!pod) return paused ? State{"Paused", "The Workspace is paused"} : without_pod(view, stateful_set.live);
  if (paused || is_terminating(pod)) return {"Terminating", "The pod is stopping", false, !paused};
  if (is_ready(pod) && scheduling_failure(pod).empty()) {
    const Revision revision = revision_of(pod, stateful_set);
    if (revision == Revision::current) return {"Running", "The Workspace is running"};
    return {"Pending", std::string(awaiting_revision), revision == Revision::unknown};
  }
  State state = while_not_ready(view, pod);
  // A pod that has started has its volumes, whatever becomes of their claims.
  if (pod.get("status.phase").str() != "Pending") return state;
  const std::string claim =
      claim_in_the_way(view, !is_scheduled(pod) && state.message.find("unbound") != std::string::npos);
  return claim.empty() ? state : State{state.name, fmt::format("{}. {}", claim, state.message), state.passing};
}

}  // namespace reckon::workspace
