// DevWorkspaces with one container, one endpoint and one project, on their namespace's shared claim.
//
// Somebody else's cluster keeps its global config. There the run has a config of its own, which its workspaces name,
// and endpoints are exposed only inside the cluster.
#include "adapters/sim/load/recipes/parts.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view config_kind = "DevWorkspaceOperatorConfig";
constexpr std::string_view operator_namespace = "devworkspace-controller";
constexpr std::string_view edition_variable = "BENCH_EDITION";

Recipe::Traits traits_on(const Ground& ground) {
  return {.subject = "DevWorkspace",
          .children = {"Deployment", "DevWorkspaceRouting"},
          .renders_while_paused = false,
          .no_claim_deletion = ground.pods_run ? "" : "without --start-pods its workspaces have no claim",
          .shared_claim = "claim-devworkspace",
          .contents = "one DevWorkspaceOperatorConfig, which applies only to them"};
}

class DevWorkspaces final : public Recipe {
 public:
  explicit DevWorkspaces(const Ground& where) : Recipe(where, traits_on(where)) {}

  std::vector<Edit> for_namespace(const std::string& ns) const override {
    const Json annotations = Json::object({{"controller.devfile.io/node-selector", selector_of_no_node().dump()}});
    return {creation(ground, {"Namespace", "", ns},
                     ground.pods_run ? Json() : Json().with_path("metadata.annotations", annotations))};
  }

  std::vector<Edit> for_all() const override {
    // A long queue must not fail a start. With no scheduler, no event says that a pod is unschedulable, which would.
    const Json workspace = Json::object({{"progressTimeout", "24h"},
                                         {"schedulerName", ground.pods_run ? Json() : Json(nowhere)},
                                         {"podAnnotations", edition_annotation(shared_edition_key, 0)}});
    const Json content = Json().with_path("config.workspace", workspace);
    if (!ground.own_cluster) return {creation(ground, config(), content)};
    return {creation(ground, {"Namespace", "", operator_namespace}, {}),
            creation(ground, config(), content.with_path("config.routing.clusterHostSuffix", "apps.example.com"))};
  }

  std::vector<Edit> for_subject(const Key& subject) const override {
    static const Json projects = parse_json(
        R"([{"name": "billing", "git": {"remotes": {"origin": "https://code.example.com/shop/billing.git"}}}])");
    const Json own_config = Json::object({{"namespace", config().ns()}, {"name", config().name()}});
    // Removing a workspace's files from a claim takes a pod.
    const Json attributes =
        Json::object({{"controller.devfile.io/devworkspace-config", ground.own_cluster ? Json() : own_config},
                      {"controller.devfile.io/storage-type", ground.pods_run ? Json() : Json("ephemeral")}});
    const Json spec = change(subject, 0, false)["spec"]
                          .with("routingClass", ground.own_cluster ? "basic" : "cluster")
                          .with_path("template.projects", projects)
                          .with_path("template.attributes", attributes.unless_empty());
    return {creation(ground, subject, Json().with("spec", spec))};
  }

  Json change(const Key& /*subject*/, std::uint32_t edition, bool paused) const override {
    static const Json base = parse_json(R"({"memoryLimit": "512Mi", "memoryRequest": "32Mi",
        "endpoints": [{"name": "preview", "targetPort": 3000, "protocol": "http", "exposure": "public"}]})");
    const Json variable = Json::object({{"name", edition_variable}, {"value", std::to_string(edition)}});
    const Json container = base.with("image", ground.image).with("env", Json::array({variable}));
    const Json components = Json::array({Json::object({{"name", "shell"}, {"container", container}})});
    return Json().with_path("spec.template.components", components).with_path("spec.started", !paused);
  }

  Edit change_for_all(std::uint32_t edition) const override {
    return {Edit::Verb::patch, config(),
            Json().with_path("config.workspace.podAnnotations", edition_annotation(shared_edition_key, edition))};
  }

  Editions editions_in(const Json& pod_template) const override {
    const Json variables = pod_template.get("spec.containers").find("name", "shell")["env"];
    return {final_number(variables.find("name", edition_variable)["value"].str()),
            final_number(pod_template.get("metadata.annotations")[shared_edition_key].str())};
  }

  std::string_view state_of(const Json& status) const override { return status["phase"].str(); }
  Json message_of(const Json& status) const override { return status["message"]; }

  bool is_right(std::string_view state, bool paused) const override {
    if (paused) return state == "Stopped";
    return state == "Running" || (!ground.pods_run && state == "Starting");
  }

 private:
  Key config() const {
    if (ground.own_cluster) return {config_kind, operator_namespace, "devworkspace-operator-config"};
    return {config_kind, ground.namespace_name(0), ground.prefix()};
  }
};

}  // namespace

std::unique_ptr<Recipe> devworkspaces_recipe(const Ground& ground) { return std::make_unique<DevWorkspaces>(ground); }

}  // namespace reckon::load
