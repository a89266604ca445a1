// The real control plane's side of tests/contract, and the one test that needs both sides at once.
#include <set>

#include "actors/operator_config/settings.hpp"
#include "actors/systems.hpp"
#include "adapters/sim/cluster/api_server.hpp"
#include "events/yaml.hpp"
#include "tests/contract/cluster.hpp"
#include "tests/e2e/rig/sandbox.hpp"
#include "tests/support/engine_rig.hpp"

namespace reckon::contract {
namespace {

class RealSide : public Side {
 public:
  RealSide() {
    eventually("pods can be made", [&] { return !box_.client.get(box_.key("ServiceAccount", "default")).is_null(); });
  }

  std::string ns() const override { return box_.ns; }
  ApiResponse send(const ApiRequest& request) override { return box_.client.send(request); }
  ApiResponse watch(const std::string& path) override { return send({.path = path, .timeout = rig::patience}); }
  std::string forgotten_version() override { return "1"; }  // A watch cache begins where it first listed.

  void eventually(const std::string& what, const std::function<bool()>& holds) override {
    rig::eventually(what, holds);
  }
  void consistently(const std::string& what, const std::function<bool()>& holds) override {
    rig::consistently(what, holds, 500ms);
  }

 private:
  rig::Sandbox box_;
};

// Each object of a built-in kind that the deciders create for the examples, as they first wrote it.
std::map<Key, Json> written_for_examples() {
  EngineRig engine(all_systems());
  std::map<Key, Json> written;
  engine.cluster.mutate = [&](const Key& key, const Json& object) {
    const sim::ResourceType* type = sim::find_type(key.kind());
    if (type != nullptr && !type->has(sim::ResourceType::custom)) written.emplace(key, object);
    return object;
  };
  for (const std::string file : {"namespace", "kind", "claims", "workspaces", "devworkspaces/namespace",
                                 "devworkspaces/config", "devworkspaces/workspaces"}) {
    const std::string path = rig::source_path("examples/" + file + ".yaml");
    for (const Json& object : parse_yaml_documents(rig::read_file(path), path))
      engine.cluster.put(rig::key_of(object), object);
  }
  engine.options.settings = engine.options.settings.with(devworkspace::config_namespace_setting, "operator");
  engine.cluster.put(Key("DevWorkspaceOperatorConfig/operator/devworkspace-operator-config"),
                     "config: {routing: {clusterHostSuffix: apps.example}}"_yaml);
  engine.cluster.patch(Key("DevWorkspace/studio/alan"), "spec: {routingClass: basic}"_yaml);
  for (const System* system : all_systems()) {
    for (const Source* source : system->sources(default_settings(*system))) {
      if (source->resource.kind == "Route") engine.unserved.insert(source->id);
    }
  }
  engine.start();
  engine.run(10s);
  engine.cluster.remove(Key("DevWorkspace/studio/barbara"));
  engine.run(10s);
  return written;
}

// Kinds of workload with the fields that users may hand through to a pod.
std::map<Key, Json> handed_through() {
  const Json pod_spec = R"(
    serviceAccountName: app
    affinity: {}
    tolerations: []
    initContainers: [{name: init, image: "registry.test:5000/tool", stdin: false, workingDir: ""}]
    containers:
      - name: main
        image: app:latest
        ports: [{containerPort: 80}]
        resources: {requests: {cpu: 0.5, memory: 1.5Gi}, limits: {}}
        env: [{name: A, value: ""}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}},
              {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
        volumeMounts: [{name: secret, mountPath: /secret, readOnly: false}]
        readinessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}
        livenessProbe: {grpc: {port: 81}}
        lifecycle: {preStop: {httpGet: {port: 80}}}
        securityContext: {runAsUser: 0, privileged: false}
    volumes:
      - {name: secret, secret: {secretName: a}}
      - {name: config, configMap: {name: a, optional: false}}
      - {name: bare}
      - {name: memory, emptyDir: {medium: Memory, sizeLimit: 1024Mi}}
      - {name: host, hostPath: {path: /a}}
      - {name: labels, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.labels}}]}}
      - {name: token, projected: {sources: [{serviceAccountToken: {path: a}}]}})"_yaml;
  std::map<Key, Json> objects;
  for (const char* kind : {"StatefulSet", "Deployment"}) {
    objects.emplace(Key(kind, "any", "rich"), sample(kind).with_path("spec.template.spec", pod_spec));
  }
  for (const char* kind : {"Job", "Service", "RoleBinding", "Workspace"})
    objects.emplace(Key(kind, "any", "plain"), sample(kind));
  return objects;
}

// Without what each server makes up for itself.
Json comparable(const Json& object) {
  std::string text = object.with_path("metadata.managedFields", {}).dump();
  for (const Json& made_up : {object.get("metadata.uid"), object.get("spec.clusterIP")}) {
    const std::string_view value = made_up.str();
    if (value.empty() || value == "None") continue;
    for (std::size_t at = 0; (at = text.find(value, at)) != std::string::npos;) text.replace(at, value.size(), "*");
  }
  return parse_json(text).with_path("metadata.creationTimestamp", {}).with_path("metadata.resourceVersion", {});
}

}  // namespace

std::unique_ptr<Side> open_side() { return std::make_unique<RealSide>(); }

TEST_CASE("what reckon writes gets the same defaults from the simulated server as from the real one", "[contract]") {
  Cluster real;
  std::map<Key, Json> objects = written_for_examples();
  std::set<std::string_view> kinds;
  for (const auto& [key, object] : objects) kinds.insert(key.kind());
  for (const char* kind : {"StatefulSet", "Deployment", "Job", "Service", "Ingress", "ServiceAccount", "Role",
                           "RoleBinding", "ConfigMap", "PersistentVolumeClaim"}) {
    INFO(kind);
    CHECK(kinds.contains(kind));
  }
  objects.merge(handed_through());
  objects.emplace(Key("WorkspaceKind/plain"), rig::Sandbox().kind());

  for (const auto& [key, content] : objects) {
    INFO(key.text());
    const sim::ResourceType& type = *sim::find_type(key.kind());
    const std::string ns = type.resource.namespaced ? "default" : "";
    const Json metadata = Json::object({{"namespace", Json(ns).unless_empty()},
                                        {"name", key.name()},
                                        {"labels", content.get("metadata.labels")},
                                        {"annotations", content.get("metadata.annotations")}});
    const Json object =
        content.with("apiVersion", type.resource.api_version).with("kind", key.kind()).with("metadata", metadata);
    const Reply expected = real.send("POST", type.resource.path(ns) + "?dryRun=All", object);
    const sim::Answer simulated = sim::ApiServer([] { return Instant(); }).create(object, "test");
    REQUIRE(expected.verdict() == "201");
    REQUIRE(simulated.message.empty());
    CHECK(comparable(simulated.object) == comparable(expected.body));
  }
}

}  // namespace reckon::contract
