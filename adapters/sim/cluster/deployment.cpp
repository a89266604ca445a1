// The controllers of Deployments and of their ReplicaSets.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "adapters/sim/cluster/controllers.hpp"
#include "adapters/sim/cluster/reporting.hpp"
#include "adapters/sim/cluster/workloads.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::string_view hash_label = "pod-template-hash";
constexpr std::string_view revision_annotation = "deployment.kubernetes.io/revision";

std::int64_t leading_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

std::int64_t wanted_of(const Json& workload) { return workload.get("spec.replicas").integer(); }
std::int64_t revision_of(const Json& set) { return leading_number(annotation(set, revision_annotation).str()); }

// A status may still count the pods that its set has been told to drop.
std::int64_t available_of(const Json& set) {
  return std::min(wanted_of(set), set.get("status.availableReplicas").integer());
}

Json with_revision(const Json& object, std::int64_t revision) {
  const Json annotations = object.get("metadata.annotations").with(revision_annotation, std::to_string(revision));
  return object.with_path("metadata.annotations", annotations);
}

Json without_condition(const Json& conditions, std::string_view type) {
  Items rest = conditions.to_items();
  std::erase(rest, conditions.find("type", type));
  return Json(rest).unless_empty();
}

class Rollout {
 public:
  Rollout(Site& site, const Json& deployment)
      : site_(site), deployment_(deployment), hash_(template_hash(deployment)), wanted_(wanted_of(deployment)) {
    for (const Json& set : claim_children(site, deployment, "ReplicaSet")) {
      if (label(set, hash_label).str() == hash_) {
        fresh_ = set;
      } else {
        old_.push_back(set);
      }
    }
    surge_ = share("maxSurge", 99);
    least_available_ =
        wanted_ - std::min(wanted_, std::max<std::int64_t>(share("maxUnavailable", 0), rolls() && surge_ == 0 ? 1 : 0));
  }

  // Makes or changes at most one ReplicaSet.
  void advance() {
    if (!rolls() && !stop_old_sets()) return;
    const std::int64_t room = std::max<std::int64_t>(0, wanted_ + surge_ - sum("spec.replicas"));
    const std::int64_t size = std::min(wanted_, wanted_of(fresh_) + room);
    std::int64_t revision = std::max<std::int64_t>(1, revision_of(fresh_));
    for (const Json& set : old_) revision = std::max(revision, revision_of(set) + 1);
    if (!fresh_) {
      create_child(site_, deployment_, with_revision(new_set(size), revision));
    } else if (size != wanted_of(fresh_) || revision != revision_of(fresh_)) {
      scale(with_revision(fresh_, revision), size);
    } else if (rolls()) {
      shrink_an_old_set();
    }
  }

  void report() const {
    const std::int64_t available = sum("status.availableReplicas");
    const Json status =
        Json::object({{"observedGeneration", object_generation(deployment_)},
                      {"replicas", unless_zero(sum("status.replicas"))},
                      {"updatedReplicas", unless_zero(fresh_.get("status.replicas").integer())},
                      {"readyReplicas", unless_zero(sum("status.readyReplicas"))},
                      {"availableReplicas", unless_zero(available)},
                      {"unavailableReplicas", unless_zero(std::max<std::int64_t>(0, sum("spec.replicas") - available))},
                      {"conditions", conditions(available)}});
    const Json reported =
        (fresh_ ? with_revision(deployment_, revision_of(fresh_)) : deployment_).with("status", status);
    if (reported != deployment_) site_.server.update(reported, controller_manager, "status");
  }

 private:
  bool rolls() const { return deployment_.get("spec.strategy.type").str() == "RollingUpdate"; }

  // A number, or a percentage of the replicas.
  std::int64_t share(std::string_view name, int rounding) const {
    const Json value = deployment_.get("spec.strategy.rollingUpdate")[name];
    return value.is_string() ? (leading_number(value.str()) * wanted_ + rounding) / 100 : value.integer();
  }

  std::int64_t sum(std::string_view path) const {
    std::int64_t total = fresh_.get(path).integer();
    for (const Json& set : old_) total += set.get(path).integer();
    return total;
  }

  void scale(const Json& set, std::int64_t size) {
    site_.server.update(set.with_path("spec.replicas", size), controller_manager);
  }

  Json new_set(std::int64_t size) const {
    const Json spec = deployment_["spec"];
    const Json labels = spec.get("template.metadata.labels").with(hash_label, hash_);
    const Json selected = spec.get("selector.matchLabels").with(hash_label, hash_);
    const std::string name = fmt::format("{}-{}", object_name(deployment_), hash_);
    return Json::object(
        {{"apiVersion", "apps/v1"},
         {"kind", "ReplicaSet"},
         {"metadata", Json::object({{"name", name}, {"labels", labels}})},
         {"spec", Json::object({{"replicas", size},
                                {"selector", spec["selector"].with("matchLabels", selected)},
                                {"template", spec["template"].with_path("metadata.labels", labels)}})}});
  }

  // True once no old pod is left, not even a terminating one.
  bool stop_old_sets() {
    for (const Json& set : old_) {
      if (wanted_of(set) > 0) {
        scale(set, 0);
        return false;
      }
      for (const Key& pod : site_.server.store().dependents(object_uid(set))) {
        if (has_ended(site_.server.get(pod))) continue;
        site_.await(pod);
        return false;
      }
    }
    return true;
  }

  void shrink_an_old_set() {
    const std::int64_t budget = sum("spec.replicas") - least_available_ - (wanted_of(fresh_) - available_of(fresh_));
    std::int64_t spare = available_of(fresh_) - least_available_;
    for (const Json& set : old_) spare += available_of(set);
    for (const Json& set : old_) {
      const std::int64_t unavailable = wanted_of(set) - available_of(set);
      const std::int64_t cut = std::min(budget, unavailable > 0 ? unavailable : std::min(wanted_of(set), spare));
      if (cut > 0) return scale(set, wanted_of(set) - cut);
    }
  }

  Json conditions(std::int64_t available) const {
    Json all = deployment_.get("status.conditions");
    const auto set = [&](std::string_view type, bool holding, std::string_view reason, std::string_view message) {
      all = with_condition(all, {type, holding, reason, message, true}, site_.server.now());
    };
    if (available >= least_available_) {
      set("Available", true, "MinimumReplicasAvailable", "enough pods are available");
    } else {
      set("Available", false, "MinimumReplicasUnavailable", "too few pods are available");
    }
    // A rollout that has ended stays so when a pod is lost later.
    const bool only_fresh = fresh_ && sum("status.replicas") == fresh_.get("status.replicas").integer();
    const std::string ended = fmt::format("the ReplicaSet {} is rolled out", object_name(fresh_));
    const bool is_full = available == wanted_ && sum("status.replicas") == wanted_;
    if (only_fresh && (is_full || all.find("type", "Progressing")["message"].str() == ended)) {
      set("Progressing", true, "NewReplicaSetAvailable", ended);
    } else {
      set("Progressing", true, "ReplicaSetUpdated", "a ReplicaSet is being rolled out");
    }
    const Json failure = fresh_.get("status.conditions").find("type", "ReplicaFailure");
    if (!failure) return without_condition(all, "ReplicaFailure");
    set("ReplicaFailure", true, failure["reason"].str(), failure["message"].str());
    return all;
  }

  Site& site_;
  Json deployment_;
  std::string hash_;
  std::int64_t wanted_;
  std::int64_t surge_ = 0;
  std::int64_t least_available_ = 0;
  Json fresh_;  // The ReplicaSet of the present template, if there is one.
  Items old_;
};

}  // namespace

void tend_deployment(Site& site, const Json& deployment) {
  Rollout rollout(site, deployment);
  if (!is_terminating(deployment) && !deployment.get("spec.paused").boolean()) rollout.advance();
  rollout.report();
}

// As the real one does, it reports the pods that it found, and learns of its own change in the next step.
void tend_replica_set(Site& site, const Json& set) {
  Items pods = claim_children(site, set, "Pod");
  std::erase_if(pods, [](const Json& pod) { return is_terminating(pod) || has_ended(pod); });
  const auto is_ready = [](const Json& pod) { return holds(pod, "Ready"); };
  std::string refusal;
  if (!is_terminating(set) && std::ssize(pods) < wanted_of(set)) {
    refusal = create_child(site, set, pod_from_template(set));
  } else if (!is_terminating(set) && std::ssize(pods) > wanted_of(set)) {
    site.server.remove(key_of(*std::find_if_not(pods.begin(), pods.end() - 1, is_ready)), controller_manager);
  }
  const Json ready = unless_zero(std::count_if(pods.begin(), pods.end(), is_ready));
  const Condition failure{"ReplicaFailure", true, "FailedCreate", refusal};
  const Json conditions =
      refusal.empty() ? Json() : with_condition(set.get("status.conditions"), failure, site.server.now());
  const Json status = Json::object({{"observedGeneration", object_generation(set)},
                                    {"replicas", pods.size()},
                                    {"fullyLabeledReplicas", unless_zero(std::ssize(pods))},
                                    {"readyReplicas", ready},
                                    {"availableReplicas", ready},
                                    {"conditions", conditions}});
  write_status(site.server, set, status, controller_manager);
}

}  // namespace reckon::sim
