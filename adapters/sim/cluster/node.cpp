// The scheduler, the kubelet, and what binds and protects claims.
#include <fmt/core.h>

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/cluster/metadata.hpp"
#include "adapters/sim/cluster/reporting.hpp"
#include "adapters/sim/cluster/site.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::string_view hostname_label = "kubernetes.io/hostname";

std::vector<Key> claims_of(const Json& pod) {
  std::vector<Key> claims;
  for (const Json& volume : pod.get("spec.volumes").items()) {
    const std::string_view name = volume.get("persistentVolumeClaim.claimName").str();
    if (!name.empty()) claims.emplace_back("PersistentVolumeClaim", object_namespace(pod), name);
  }
  return claims;
}

// Every node exists and has room, so a pod gets the first that it asks for by name.
Json node_for(const Json& spec) {
  const Json affinity = spec.get("affinity.nodeAffinity");
  const auto named_in = [](const Json& term) {
    const Json expression = term["matchExpressions"].find("key", hostname_label);
    return expression["operator"].str() == "In" ? expression["values"].at(0) : Json();
  };
  return spec["nodeSelector"][hostname_label]
      .or_else(named_in(affinity.get("requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").at(0)))
      .or_else(named_in(affinity["preferredDuringSchedulingIgnoredDuringExecution"].at(0)["preference"]))
      .or_else("node-1");
}

void schedule(Site& site, const Json& pod) {
  for (const Key& key : claims_of(pod)) {
    const Json claim = site.server.get(key);
    if (claim && !is_terminating(claim)) continue;
    site.await(key);
    const std::string why =
        fmt::format("persistentvolumeclaim \"{}\" {}", key.name(), claim ? "is being deleted" : "not found");
    const Json conditions =
        with_condition(pod.get("status.conditions"), {"PodScheduled", false, "Unschedulable", why}, site.server.now());
    write_status(site.server, pod, pod["status"].with("conditions", conditions), scheduler_manager);
    return warn(site.server, pod, "FailedScheduling", why, scheduler_manager);
  }
  const Json conditions = with_condition(pod.get("status.conditions"), {"PodScheduled"}, site.server.now());
  const Json bound = pod.with_path("spec.nodeName", node_for(pod["spec"])).with_path("status.conditions", conditions);
  site.server.update(bound, scheduler_manager, "binding");
}

// What the kubelet does next. A pod that is at rest keeps whatever status anyone gives it.
enum class Stage : std::uint8_t { create, start, finish, rest };

Stage stage_of(const Json& pod) {
  const Json first = pod.get("status.containerStatuses").at(0);
  const std::string_view phase = pod.get("status.phase").str();
  if (!first) return phase == "Pending" ? Stage::create : Stage::rest;
  if (first.get("state.waiting.reason").str() == "ContainerCreating") return Stage::start;
  return phase == "Running" && holds(pod, "Ready") && controller_of(pod)["kind"].str() == "Job" ? Stage::finish
                                                                                                : Stage::rest;
}

Json waiting(std::string_view reason, const Json& message = {}) {
  return Json().with("waiting", Json::object({{"reason", reason}, {"message", message}}));
}

Json exited(int code) {
  return Json().with("terminated", Json::object({{"exitCode", code}, {"reason", code == 0 ? "Completed" : "Error"}}));
}

// The states of a pod's containers, and what follows from them.
class Containers {
 public:
  Containers(const Json& spec, Stage stage, Instant now)
      : stage_(stage), restarts_(spec["restartPolicy"].str() != "Never"), now_(now) {
    for (const Json& container : spec["initContainers"].items()) {
      const Json state = stage == Stage::create ? waiting("PodInitializing") : state_of(container, true);
      initialized_ = initialized_ && state == exited(0);
      init_.push_back(status_of(container, state, initialized_));
    }
    for (const Json& container : spec["containers"].items()) {
      const Json state = stage == Stage::create ? waiting("ContainerCreating") : state_of(container, false);
      ready_ = ready_ && state["running"];
      main_.push_back(status_of(container, state, !state["running"].is_null()));
    }
  }

  Json reported_in(const Json& status) const {
    Json conditions = with_condition(status["conditions"], {"PodScheduled"}, now_);
    conditions = with_condition(conditions, {"Initialized", initialized_}, now_);
    const std::string_view why = stage_ == Stage::finish ? "PodCompleted" : "ContainersNotReady";
    for (const std::string_view type : {"ContainersReady", "Ready"}) {
      conditions = with_condition(conditions, {type, ready_, ready_ ? "" : why}, now_);
    }
    return status.with("phase", phase())
        .with("conditions", conditions)
        .with("initContainerStatuses", Json(init_).unless_empty())
        .with("containerStatuses", main_);
  }

 private:
  static Json status_of(const Json& container, const Json& state, bool ready) {
    return Json::object({{"name", container["name"]},
                         {"image", container["image"]},
                         {"ready", ready},
                         {"restartCount", 0},
                         {"state", state}});
  }

  Json state_of(const Json& container, bool is_init) {
    if (!initialized_) return waiting("PodInitializing");
    const std::string_view image = container["image"].str();
    if (image.find("broken") != std::string_view::npos) {
      pulled_ = false;
      return waiting("ImagePullBackOff", fmt::format("the image {} cannot be pulled", image));
    }
    if (image.find("crashing") != std::string_view::npos) {
      failed_ = !restarts_;
      return restarts_ ? waiting("CrashLoopBackOff", "it exits with 1 each time") : exited(1);
    }
    return is_init || stage_ == Stage::finish ? exited(0) : Json().with_path("running.startedAt", format_time(now_));
  }

  std::string_view phase() const {
    if (failed_) return "Failed";
    if (stage_ == Stage::create || !initialized_ || !pulled_) return "Pending";
    return stage_ == Stage::finish ? "Succeeded" : "Running";
  }

  Stage stage_;
  bool restarts_;
  Instant now_;
  Items init_;
  Items main_;
  bool initialized_ = true;
  bool pulled_ = true;
  bool ready_ = true;
  bool failed_ = false;
};

bool awaits_stopping(const Json& pod) { return pod.get("metadata.deletionGracePeriodSeconds").integer() > 0; }

}  // namespace

void notice_pod(Site& site, const Change& change) {
  const Json& pod = change.after;
  const bool has_node = !pod.get("spec.nodeName").is_null();
  if (site.on_pod_starting && !is_terminating(pod) && stage_of(pod) == Stage::start) {
    site.on_pod_starting(change.key);
  } else if (is_terminating(pod) ? awaits_stopping(pod) : pod && (!has_node || stage_of(pod) != Stage::rest)) {
    site.enqueue(Duty::pod, change.key);
  }
  if (has_node == !change.before.get("spec.nodeName").is_null()) return;
  for (const Key& claim : claims_of(pod.or_else(change.before))) {
    int& uses = site.claim_uses[claim];
    uses += has_node ? 1 : -1;
    if (uses > 0) continue;
    site.claim_uses.erase(claim);
    if (is_terminating(site.server.get(claim))) site.enqueue(Duty::claim, claim);
  }
}

void tend_pod(Site& site, const Json& pod) {
  if (is_terminating(pod)) {
    if (awaits_stopping(pod))
      site.server.remove(key_of(pod), kubelet_manager, {.propagation = Propagation::unset, .grace_seconds = 0});
    return;
  }
  if (!pod.get("spec.nodeName")) return schedule(site, pod);
  const Stage stage = stage_of(pod);
  if (stage == Stage::rest) return;
  Json status = Containers(pod["spec"], stage, site.server.now()).reported_in(pod["status"]);
  if (stage == Stage::create) status = status.with("startTime", format_time(site.server.now()));
  if (stage == Stage::start) status = status.with("podIP", made_up_address(object_uid(pod)));
  write_status(site.server, pod, status, kubelet_manager);
}

void notice_claim(Site& site, const Change& change) {
  const Json& claim = change.after;
  if (!claim) return;
  if (is_terminating(claim) || claim.get("status.phase").str() == "Pending" || !has_finalizer(claim, claim_finalizer))
    site.enqueue(Duty::claim, change.key);
}

void tend_claim(Site& site, const Json& claim) {
  const bool protect = !is_terminating(claim) || site.claim_uses.contains(key_of(claim));
  if (protect != has_finalizer(claim, claim_finalizer)) {
    site.server.update(with_finalizer(claim, claim_finalizer, protect), controller_manager);
  } else if (!is_terminating(claim) && claim.get("status.phase").str() == "Pending") {
    const Json bound = Json::object({{"phase", "Bound"},
                                     {"accessModes", claim.get("spec.accessModes")},
                                     {"capacity", claim.get("spec.resources.requests")}});
    write_status(site.server, claim, bound, controller_manager);
  }
}

}  // namespace reckon::sim
