// The users of Kubeflow Workspaces.
#include <fmt/core.h>

#include "actors/common/names.hpp"
#include "actors/workspace_kind/usage.hpp"
#include "adapters/sim/workloads/meddling.hpp"
#include "adapters/sim/workloads/outline.hpp"
#include "adapters/sim/workloads/workloads.hpp"
#include "events/object.hpp"

namespace reckon::sim {
namespace {

constexpr std::int64_t most_naming_attempts = 8;

Json option(std::string_view id, const Json& spec) {
  return Json::object({{"id", id}, {"spawner", Json::object({{"displayName", id}})}, {"spec", spec}});
}

Json image_option(std::string_view id, std::string_view image, std::int64_t port) {
  const Json ports = Json::array({Json::object({{"id", "lab"}, {"port", port}})});
  return option(id, Json::object({{"image", image}, {"ports", ports}}));
}

Json image_options(Random& random) {
  const Json redirect = random.one_in(2) ? Json::object({{"to", "new"}}) : Json();
  const std::string_view image = random.pick({"lab:2", "lab:3"});
  return Json::array({image_option("old", "lab:1", 8888).with("redirect", redirect),
                      image_option("new", image, random.one_in(2) ? 8888 : 8080),
                      image_option("bad", "lab:broken", 8888)});
}

Json cluster_roles(Random& random) {
  Items roles;
  for (const std::string_view name : {"reader", "writer"}) {
    if (random.one_in(3)) roles.push_back(Json::object({{"name", name}}));
  }
  return roles;
}

Json pod_labels(Random& random) {
  return Members{{"tier", random.one_in(2) ? Json(random.pick({"gold", "tin"})) : Json()}};
}

bool mounts(const Json& workspace, std::string_view claim) {
  return !workspace.get("spec.podTemplate.volumes.data").find("pvcName", claim).is_null();
}

class WorkspacesWorkload final : public Workload {
 public:
  using Workload::Workload;

  std::string_view subject() const override { return "Workspace"; }
  std::vector<std::string_view> givens() const override { return {"WorkspaceKind", "PersistentVolumeClaim"}; }
  std::vector<std::string_view> children() const override {
    return {"ServiceAccount", "RoleBinding", "StatefulSet", "Service", "VirtualService"};
  }
  bool is_only_child(std::string_view kind) const override { return kind != "RoleBinding"; }

  Json prepare(Random& random) override {
    create_kind(random);
    create_claim(server_, "home");
    const bool istio = random.one_in(3);
    return Json::object({{"use-istio", istio},
                         {"istio-gateway", "kubeflow/gateway"},
                         {"restart-policy", random.one_in(5) ? "on-next-start" : "immediate"}});
  }

  std::string create(Random& random, std::string_view name) override {
    Json spec = parse_json(R"({"kind": "lab", "podTemplate": {"options": {"podConfig": "small"}, "volumes": {}}})");
    spec = spec.with_path("podTemplate.options.imageConfig", random.pick({"old", "new", "new"}));
    spec = spec.with("deferUpdates", random.one_in(2));
    if (random.one_in(2)) spec = spec.with_path("podTemplate.volumes.home", "home");
    if (server_.get({"PersistentVolumeClaim", team, shared_claim}) && random.one_in(2)) {
      const Json data = Json::object({{"pvcName", shared_claim}, {"mountPath", "/data"}});
      spec = spec.with_path("podTemplate.volumes.data", Json::array({data}));
    }
    return sim::create(server_, subject(), name, Json::object({{"spec", spec}}));
  }

  std::vector<Action> actions() override {
    return {{7, [this](Random& random) { return edit_workspace(random); }},
            {4, [this](Random& random) { return edit_kind(random); }},
            {1, [this](Random&) { return remove(server_, kind()); }},
            {1, [this](Random& random) { return create_kind(random); }},
            {1, [this](Random&) { return create_claim(server_, "home"); }}};
  }

  void check_write(const Change& change, const Knowledge& knowledge) override {
    const auto holds = [](const Json& object) { return object.get("metadata.finalizers").contains(kind_finalizer); };
    const bool releases_kind = holds(change.before) && !holds(change.after);
    const bool deletes_claim = change.before && change.key.kind() == "PersistentVolumeClaim";
    if (!releases_kind && !deletes_claim) return;
    for (const Json& workspace : server_.list(subject())) {
      if (releases_kind && knowledge.had_seen(workspace))
        throw Violation(rule::finalizers, fmt::format("{} still uses its kind", key_of(workspace).text()));
      if (deletes_claim && !is_terminating(workspace) && mounts(workspace, change.key.name()) &&
          knowledge.could_see(workspace))
        throw Violation(rule::claims, fmt::format("{} mounts {}", key_of(workspace).text(), change.key.name()));
    }
  }

  bool may_linger(const Json& object) const override {
    return object["kind"] == "WorkspaceKind" && !server_.list(subject()).empty();
  }

  void check_end() override {
    const std::size_t users = server_.list(subject()).size();
    const Json live = kind();
    const bool held = live.get("metadata.finalizers").contains(kind_finalizer);
    if (!live || (live.get("status.workspaces") == users && held == (users > 0))) return;
    throw Violation(rule::same_end, fmt::format("the kind has {} users, {} finalizer and the status {}", users,
                                                held ? "its" : "no", live["status"].dump()));
  }

  Json outline(const Json& workspace) const override {
    const Json status = workspace["status"];
    if (settings["restart-policy"] == "on-next-start" && status["pendingRestart"].boolean()) return {};
    Json outline = Json::object({{"state", status["state"]}, {"message", status["stateMessage"]}});
    // An error leaves the children as they were.
    if (status["state"] != "Error") {
      outline = outline.with("status", status.with("lastRunningTime", {}).with("pauseTime", status["pauseTime"] != 0))
                    .with("children", outline_of_children(server_, workspace));
    }
    for (std::int64_t attempt = 0; attempt < most_naming_attempts; ++attempt)
      outline = with_alias(outline, derived_suffix(object_uid(workspace), attempt), "*****");
    return outline;
  }

 private:
  Json kind() const { return server_.get({"WorkspaceKind", "", "lab"}); }

  std::string create_kind(Random& random) {
    static const Json spawner = parse_json(R"({"displayName": "Lab", "description": "A notebook",
        "icon": {"url": "https://example.com/icon"}, "logo": {"url": "https://example.com/logo"}})");
    Json pod = parse_json(R"({"volumeMounts": {"home": "/home/me"},
        "ports": [{"id": "lab", "protocol": "HTTP", "defaultDisplayName": "Lab"}],
        "options": {"imageConfig": {"spawner": {"default": "new"}}, "podConfig": {"spawner": {"default": "small"}}}})");
    pod = pod.with_path("options.podConfig.values",
                        Json::array({option("small", Json().with_path("resources.requests.cpu", "0.5")),
                                     option("large", Json().with_path("resources.requests.cpu", "2"))}));
    pod = pod.with_path("options.imageConfig.values", image_options(random));
    pod = pod.with_path("serviceAccount.clusterRoles", cluster_roles(random));
    return sim::create(server_, "WorkspaceKind", "lab",
                       Json().with("spec", Json::object({{"spawner", spawner}, {"podTemplate", pod}})));
  }

  std::string edit_kind(Random& random) {
    switch (random.below(3)) {
      case 0:
        return patch(server_, kind(), "spec.podTemplate.options.imageConfig.values", image_options(random));
      case 1:
        return patch(server_, kind(), "spec.podTemplate.serviceAccount.clusterRoles", cluster_roles(random));
      default:
        return patch(server_, kind(), "spec.podTemplate.podMetadata.labels", pod_labels(random));
    }
  }

  std::string edit_workspace(Random& random) {
    const Json workspace = any_of_kind(server_, random, subject());
    switch (random.below(6)) {
      case 0:
        return patch(server_, workspace, "spec.podTemplate.options.imageConfig", random.pick({"old", "new", "bad"}));
      case 1:
        return patch(server_, workspace, "spec.podTemplate.options.podConfig", random.pick({"small", "large", "none"}));
      case 2:
        return patch(server_, workspace, "spec.podTemplate.podMetadata.labels", pod_labels(random));
      default:
        return patch(server_, workspace, "spec.paused", !workspace.get("spec.paused").boolean());
    }
  }
};

}  // namespace

std::unique_ptr<Workload> workspaces_workload(Stage& stage) { return std::make_unique<WorkspacesWorkload>(stage); }

}  // namespace reckon::sim
