// Notebooks of one kind. Each has a home claim, and shares a data claim and a Secret with its namespace.
#include <fmt/core.h>

#include "adapters/sim/load/recipes/parts.hpp"

namespace reckon::load {
namespace {

constexpr std::string_view data_claim = "team-datasets";
constexpr int image_releases = 6;

Json spawner_entry(const std::string& name, const std::string& description, const Members& facts) {
  Items labels;
  for (const auto& [key, value] : facts) labels.push_back(Json::object({{"key", key}, {"value", value}}));
  return Json::object({{"displayName", name}, {"description", description}, {"labels", labels}});
}

// As in a kind that has been in use for a while: the older releases redirect to the next.
Json image_options(const Ground& ground) {
  const auto id = [](int release) { return fmt::format("analysis-r{}", release); };
  Items values;
  for (int release = 1; release <= image_releases; ++release) {
    const Json message = Json::object(
        {{"level", "Info"},
         {"text", "The next release has newer libraries for tables and plots. Your home folder stays as it is."}});
    const Json redirect = Json::object({{"to", id(release + 1)}, {"message", message}});
    const Json spec = Json::object({{"image", ground.image},
                                    {"imagePullPolicy", "IfNotPresent"},
                                    {"ports", Json::array({Json::object({{"id", "notebook"}, {"port", 8888}})})}});
    const Members facts{{"python", fmt::format("3.{}", 7 + release)}, {"release", std::to_string(release)}};
    values.push_back(Json::object(
        {{"id", id(release)},
         {"spawner", spawner_entry(fmt::format("Data analysis, release {}", release),
                                   "A notebook server with the usual libraries for tables, plots and models", facts)},
         {"redirect", release < image_releases ? redirect : Json()},
         {"spec", spec}}));
  }
  return Json::object({{"spawner", Json::object({{"default", id(image_releases)}})}, {"values", values}});
}

Json size_options(const Ground& ground) {
  const auto size = [&](const std::string& id, std::string_view cpu, std::string_view memory) {
    const Members requests{{"cpu", cpu}, {"memory", memory}};
    const Json spec = Json()
                          .with_path("resources.requests", requests)
                          .with("nodeSelector", ground.pods_run ? Json() : selector_of_no_node());
    const std::string description = fmt::format("Reserves {} of CPU and {} of memory on a shared node", cpu, memory);
    return Json::object({{"id", id}, {"spawner", spawner_entry(id, description, requests)}, {"spec", spec}});
  };
  const Json values =
      Json::array({size("browsing", "10m", "32Mi"), size("working", "2", "8Gi"), size("training", "8", "48Gi")});
  return Json::object({{"spawner", Json::object({{"default", "browsing"}})}, {"values", values}});
}

Json kind_spec(const Ground& ground) {
  static const Json spec = parse_json(R"({
    "spawner": {"displayName": "Load test", "description": "Made by reckon bench, and removed when it ends",
      "hidden": true, "icon": {"url": "https://example.com/icon.png"}, "logo": {"url": "https://example.com/logo.svg"}},
    "podTemplate": {
      "podMetadata": {"labels": {"cost-centre": "research"}, "annotations": {"reckon/bench-shared-edition": "0"}},
      "volumeMounts": {"home": "/home/analyst"},
      "ports": [{"id": "notebook", "defaultDisplayName": "Notebook", "protocol": "HTTP"}],
      "extraEnv": [{"name": "BASE_URL", "value": "{{ httpPathPrefix \"notebook\" }}"}],
      "extraVolumes": [{"name": "scratch", "emptyDir": {"sizeLimit": "1Gi"}}],
      "extraVolumeMounts": [{"name": "scratch", "mountPath": "/scratch"}],
      "securityContext": {"fsGroup": 1000, "runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}},
      "containerSecurityContext": {"runAsNonRoot": true, "readOnlyRootFilesystem": false,
        "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}})");
  return spec.with_path("podTemplate.options",
                        Json::object({{"imageConfig", image_options(ground)}, {"podConfig", size_options(ground)}}));
}

Json annotating_pods(std::string_view key, std::uint32_t edition) {
  return Json().with_path("spec.podTemplate.podMetadata.annotations", edition_annotation(key, edition));
}

class Workspaces final : public Recipe {
 public:
  explicit Workspaces(const Ground& where)
      : Recipe(where, {.subject = "Workspace",
                       .children = {"StatefulSet", "ServiceAccount", "Service"},
                       .shared_claim = data_claim,
                       .contents = "a claim for each of them, a claim and a Secret in each namespace, and one "
                                   "WorkspaceKind"}) {}

  std::vector<Edit> for_namespace(const std::string& ns) const override {
    static const Json secret = parse_json(R"({"stringData": {"endpoint": "store.example.com", "token": "made-up"},
        "metadata": {"labels": {"notebooks.kubeflow.org/can-mount": "true"}}})");
    return {creation(ground, {"Namespace", "", ns}, {}), claim_creation(ground, ns, data_claim, "ReadWriteMany"),
            creation(ground, {"Secret", ns, "object-store"}, secret)};
  }

  std::vector<Edit> for_all() const override {
    return {creation(ground, kind(), Json().with("spec", kind_spec(ground)))};
  }

  std::vector<Edit> for_subject(const Key& subject) const override {
    static const Json base = parse_json(R"({"paused": false, "displayName": "Quarterly figures", "podTemplate": {
        "podMetadata": {"annotations": {"reckon/bench-edition": "0"}},
        "options": {"imageConfig": "analysis-r6", "podConfig": "browsing"},
        "volumes": {"data": [{"pvcName": "team-datasets", "mountPath": "/datasets", "readOnly": false}],
          "secrets": [{"secretName": "object-store", "mountPath": "/etc/object-store", "defaultMode": 288}]}}})");
    const std::string home = fmt::format("{}-home", subject.name());
    const Json spec = base.with("kind", ground.prefix()).with_path("podTemplate.volumes.home", home);
    return {claim_creation(ground, subject.ns(), home, "ReadWriteOnce"),
            creation(ground, subject, Json().with("spec", spec))};
  }

  Json change(const Key& /*subject*/, std::uint32_t edition, bool paused) const override {
    return annotating_pods(own_edition_key, edition).with_path("spec.paused", paused);
  }

  Edit change_for_all(std::uint32_t edition) const override {
    return {Edit::Verb::patch, kind(), annotating_pods(shared_edition_key, edition)};
  }

  Editions editions_in(const Json& pod_template) const override {
    const Json annotations = pod_template.get("metadata.annotations");
    return {final_number(annotations[own_edition_key].str()), final_number(annotations[shared_edition_key].str())};
  }

  std::string_view state_of(const Json& status) const override { return status["state"].str(); }
  Json message_of(const Json& status) const override { return status["stateMessage"]; }

  // A pod that cannot be scheduled is an error, or pending where there is no scheduler to say so.
  bool is_right(std::string_view state, bool paused) const override {
    if (paused) return state == "Paused";
    return state == "Running" || (!ground.pods_run && (state == "Pending" || state == "Error"));
  }

 private:
  Key kind() const { return {"WorkspaceKind", "", ground.prefix()}; }
};

}  // namespace

std::unique_ptr<Recipe> workspaces_recipe(const Ground& ground) { return std::make_unique<Workspaces>(ground); }

}  // namespace reckon::load
