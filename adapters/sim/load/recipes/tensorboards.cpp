// Tensorboards that read from a bucket, or from their namespace's claim. A Tensorboard has no say in where its pod
// goes, so a claim that is never bound is what keeps the pod from starting.
#include <fmt/core.h>

#include "adapters/sim/load/recipes/parts.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view logs_claim = "training-logs";

bool reads_claim(const Ground& ground) { return ground.needs_shared_claim || !ground.pods_run; }

class Tensorboards final : public Recipe {
 public:
  explicit Tensorboards(const Ground& where)
      : Recipe(where, {.subject = "Tensorboard",
                       .children = {"Deployment", "Service"},
                       .can_pause = false,
                       .no_fan_out = "Tensorboards share no kind or config",
                       .shared_claim = logs_claim,
                       .contents = reads_claim(where) ? "a claim in each namespace" : ""}) {}

  std::vector<Edit> for_namespace(const std::string& ns) const override {
    std::vector edits{creation(ground, {"Namespace", "", ns}, {})};
    if (reads_claim(ground)) edits.push_back(claim_creation(ground, ns, logs_claim, "ReadWriteMany"));
    return edits;
  }

  std::vector<Edit> for_subject(const Key& subject) const override {
    return {creation(ground, subject, change(subject, 0, false))};
  }

  Json change(const Key& subject, std::uint32_t edition, bool /*paused*/) const override {
    const std::string_view scheme = reads_claim(ground) ? "pvc" : "s3";
    return Json().with_path("spec.logspath",
                            fmt::format("{}://{}/{}/epoch-{}", scheme, logs_claim, subject.name(), edition));
  }

  Editions editions_in(const Json& pod_template) const override {
    const Json container = pod_template.get("spec.containers").at(0);
    const Json path = reads_claim(ground) ? container["volumeMounts"].at(0)["subPath"] : container["args"].at(0);
    return {.own = final_number(path.str())};
  }

  std::string_view state_of(const Json& status) const override {
    if (!status) return {};
    return status["readyReplicas"].integer() > 0 ? "ready" : "not ready";
  }

  Json message_of(const Json& status) const override {
    const Json conditions = status["conditions"];
    return conditions.empty() ? Json() : conditions.at(conditions.size() - 1)["deploymentState"];
  }

  bool is_right(std::string_view state, bool /*paused*/) const override {
    return state == "ready" || (!ground.pods_run && !state.empty());
  }
};

}  // namespace

std::unique_ptr<Recipe> tensorboards_recipe(const Ground& ground) { return std::make_unique<Tensorboards>(ground); }

}  // namespace reckon::load
