// The users of Tensorboards.
#include "adapters/sim/workloads/meddling.hpp"
#include "adapters/sim/workloads/outline.hpp"
#include "adapters/sim/workloads/workloads.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

Json any_logs(Random& random) {
  return random.pick({"pvc://runs/a", "pvc://runs/b", "gs://bucket/a", "s3://bucket/a", "/logs", "ftp://host/a"});
}

class TensorboardsWorkload final : public Workload {
 public:
  using Workload::Workload;

  std::string_view subject() const override { return "Tensorboard"; }
  std::vector<std::string_view> givens() const override { return {"PersistentVolumeClaim"}; }
  std::vector<std::string_view> children() const override { return {"Deployment", "Service", "VirtualService"}; }

  Json prepare(Random& random) override {
    create_claim(server_, "runs");
    const Json gateway = random.one_in(2) ? "kubeflow/gateway" : Json();
    return Json::object({{"istio-gateway", gateway}, {"rwo-pvc-scheduling", random.one_in(2)}});
  }

  std::string create(Random& random, std::string_view name) override {
    return sim::create(server_, subject(), name, Json().with_path("spec.logspath", any_logs(random)));
  }

  std::vector<Action> actions() override {
    return {{6, [this](Random& random) { return edit(random); }},
            {2, [this](Random&) { return start_neighbour(); }},
            {1, [this](Random&) { return create_claim(server_, "runs"); }}};
  }

  Json outline(const Json& tensorboard) const override {
    const Items conditions = tensorboard.get("status.conditions").to_items();
    const Json state = conditions.empty() ? Json() : conditions.back()["deploymentState"];
    // A server outlives a flaw in its spec, as it was.
    if (state != "Available" || settings["restart-policy"] == "on-next-start") return Json::object({{"state", state}});
    // A healthy server stays where it is when neighbours come and go, and one that had to stop first stays so.
    const std::string key = Key("Deployment", team, object_name(tensorboard)).text();
    const Json children = outline_of_children(server_, tensorboard);
    const Json deployment = children[key].with_path("spec.template.spec.affinity", {}).with_path("spec.strategy", {});
    return Json::object({{"state", state},
                         {"ready", tensorboard.get("status.readyReplicas")},
                         {"children", children.with(key, deployment)}});
  }

 private:
  std::string edit(Random& random) {
    const Json tensorboard = any_of_kind(server_, random, subject());
    if (!random.one_in(3)) return patch(server_, tensorboard, "spec.logspath", any_logs(random));
    return patch(server_, tensorboard, "metadata.labels", Members{{"tier", random.one_in(2) ? "gold" : Json()}});
  }

  std::string start_neighbour() {
    static const Json pod = parse_json(R"({"spec": {"containers": [{"name": "train", "image": "train:1"}],
        "volumes": [{"name": "runs", "persistentVolumeClaim": {"claimName": "runs"}}]}})");
    return sim::create(server_, "Pod", "training", pod);
  }
};

}  // namespace

std::unique_ptr<Workload> tensorboards_workload(Stage& stage) { return std::make_unique<TensorboardsWorkload>(stage); }

}  // namespace reckon::sim
