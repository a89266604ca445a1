// The webhooks of DevWorkspaces on the real API server, for two users with different rights.
#include "events/object.hpp"
#include "events/yaml.hpp"
#include "tests/e2e/rig/operator.hpp"
#include "tests/e2e/rig/webhooks.hpp"
#include "tests/e2e/systems.hpp"
#include "tests/support/catch.hpp"

namespace reckon::rig {
namespace {

using namespace devworkspaces;

// Both may do anything to workspaces, templates and pods. Only ada may manage ConfigMaps.
constexpr const char* surroundings = R"(
{apiVersion: v1, kind: Namespace, metadata: {name: team}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: ada, namespace: team}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: bob, namespace: team}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: work, namespace: team},
 rules: [{apiGroups: ["", workspace.devfile.io], verbs: ["*"],
          resources: [devworkspaces, devworkspacetemplates, pods, pods/exec]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: configure, namespace: team},
 rules: [{apiGroups: [""], verbs: ["*"], resources: [configmaps]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: work, namespace: team},
 roleRef: {kind: Role, name: work}, subjects: [{kind: ServiceAccount, name: ada}, {kind: ServiceAccount, name: bob}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: configure, namespace: team},
 roleRef: {kind: Role, name: configure}, subjects: [{kind: ServiceAccount, name: ada}]}
)";

Key in_team(std::string_view kind, std::string_view name) { return {kind, ns, name}; }

ClusterConfig as(ControlPlane& plane, std::string_view account) {
  const std::string path = plane.client().path(in_team("ServiceAccount", account), "token");
  ClusterConfig config = plane.config("admin");
  config.token = plane.client().call("POST", path, R"({"spec": {}})"_json).get("status.token").string();
  return config;
}

// Its id is its name.
Json workspace(const std::string& name, const Json& component) {
  const Json annotations = Json::object({{"controller.devfile.io/devworkspace_id_override", name}});
  return R"({"apiVersion": "workspace.devfile.io/v1alpha2", "kind": "DevWorkspace", "spec": {"started": true,
      "routingClass": "cluster", "template": {"attributes": {"controller.devfile.io/storage-type": "ephemeral"}}}})"_json
      .with("metadata", Json::object({{"name", name}, {"namespace", ns}, {"annotations", annotations}}))
      .with_path("spec.template.components", Json::array({component}));
}

Json config_map_component(const std::string& name) {
  const Json object = R"({"apiVersion": "v1", "kind": "ConfigMap"})"_json.with_path("metadata.name", name);
  return R"({"name": "extra", "kubernetes": {"deployByDefault": true}})"_json.with_path("kubernetes.inlined",
                                                                                        object.dump());
}

void register_webhooks(ControlPlane& plane, const Operator& reckon) {
  Client& admin = plane.client();
  const std::string path = source_path("deploy/components/devworkspaces-webhooks/configuration.yaml");
  Json last;
  for (const Json& configuration : parse_yaml_documents(read_file(path), path))
    last = admin.apply(on_loopback(configuration, reckon.webhook_port(), plane.certificate_file()));
  const Json sound = workspace("probe", R"({"name": "v", "volume": {}})"_json);
  const std::string dry_run = admin.path(in_team("DevWorkspace", "")) + "?dryRun=All";
  eventually("both webhooks are called, and new workspaces are younger than they", [&] {
    const Json made = admin.call("POST", dry_run, sound);
    const Json with_event = sound.with_path("spec.template.events.preStart", Json::array({"absent"}));
    return label(made, "controller.devfile.io/creator") &&
           made.get("metadata.creationTimestamp").str() > last.get("metadata.creationTimestamp").str() &&
           admin.send({"POST", dry_run, "application/json", with_event.dump()}).code == 403;
  });
}

void check_failure(Client& admin, const std::string& name, const std::string& cause) {
  await_phase(admin, {name}, "Failed");
  CHECK_THAT(admin.get(in_team("DevWorkspace", name)).get("status.message").string(), Contains(cause));
}

void check_restricted_access(Client& admin, Client& ada, Client& bob) {
  const Json open = workspace("private", R"({"name": "tools", "container": {"image": "example.com/tools:1"}})"_json);
  const Json restricted = open.get("metadata.annotations").with("controller.devfile.io/restricted-access", "true");
  const Json made = ada.create(open.with_path("metadata.annotations", restricted));
  CHECK(label(made, "controller.devfile.io/creator") == object_uid(admin.get(in_team("ServiceAccount", "ada"))));
  await_phase(admin, {"private"}, "Running");

  // A container that the pod lacks ends the request just after admission, before any kubelet is called.
  const Json pod = admin.list("Pod", ns, "controller.devfile.io/devworkspace_id=private").at(0);
  const ApiRequest exec{"POST", admin.path(key_of(pod), "exec") + "?command=true&stdout=true&container=absent"};
  CHECK_THAT(bob.send(exec).body, Contains("only its creator may enter"));
  CHECK_THAT(ada.send(exec).body, Contains("absent"));
  CHECK_THROWS_WITH(bob.patch(key_of(pod), R"({"metadata": {"annotations": null}})"_json), Contains("taken back"));
  CHECK_THROWS_WITH(bob.patch(key_of(made), R"({"spec": {"routingClass": "basic"}})"_json), Contains("restricted"));
  bob.patch(key_of(made), R"({"spec": {"started": false}})"_json);
  await_phase(admin, {"private"}, "Stopped");
}

void check_components(Client& admin, Client& ada, Client& bob) {
  CHECK_THROWS_WITH(bob.create(workspace("inline", config_map_component("inline"))),
                    Contains("may not get configmaps"));
  ada.create(workspace("inline", config_map_component("inline")));

  const Json base = R"({"apiVersion": "workspace.devfile.io/v1alpha2", "kind": "DevWorkspaceTemplate",
      "metadata": {"name": "base", "namespace": "team"}})"_json;
  const auto holding = [](const std::string& name) {
    return Json().with_path("spec.components", Json::array({config_map_component(name)}));
  };
  ada.create(base.with("spec", holding("imported")["spec"]));
  CHECK_THROWS_WITH(bob.patch(key_of(base), holding("smuggled")), Contains("may not get configmaps"));

  // bob copies the record that names ada as the author of the import.
  const Json plugin = R"({"name": "base", "plugin": {"kubernetes": {"name": "base"}}})"_json;
  const Json by_ada = ada.create(workspace("by-ada", plugin).with_path("spec.started", false));
  const Json by_bob = workspace("by-bob", plugin);
  const Json forged = by_bob.get("metadata.annotations").with("reckon/authors", annotation(by_ada, "reckon/authors"));
  bob.create(by_bob.with_path("metadata.annotations", forged));
  check_failure(admin, "by-bob", "team:bob");
  CHECK(!admin.get(in_team("ConfigMap", "imported")));

  ada.patch(key_of(by_ada), R"({"spec": {"started": true}})"_json);
  await_phase(admin, {"inline", "by-ada"}, "Running");
  for (const char* name : {"inline", "imported"}) CHECK(admin.get(in_team("ConfigMap", name)));
}

}  // namespace

TEST_CASE("reckon makes for each user only what that user could, and keeps others out of a restricted workspace",
          "[devworkspace][webhooks]") {
  ControlPlane plane;  // Of its own, since the other tests count on these CRDs being absent.
  Client& admin = plane.client();
  install_system(admin, "devworkspaces", {"crds.yaml"});
  install_system(admin, "devworkspaces-webhooks", {});
  admin.apply_yaml(surroundings);
  Client ada(as(plane, "ada"));
  Client bob(as(plane, "bob"));
  Operator reckon(plane, {.environment = {{"WATCH_NAMESPACE", ns}}, .webhooks = true});

  bob.create(workspace("early", config_map_component("early")));
  check_failure(admin, "early", "not registered");
  register_webhooks(plane, reckon);
  bob.patch(in_team("DevWorkspace", "early"), R"({"spec": {"started": true}})"_json);
  eventually("it has failed again", [&] {
    return admin.get(in_team("DevWorkspace", "early")).dump().find("made before") != std::string::npos;
  });
  CHECK(!admin.get(in_team("ConfigMap", "early")));

  check_restricted_access(admin, ada, bob);
  check_components(admin, ada, bob);
  CHECK(reckon.stop() == 0);
  CHECK(reckon.replay().status == 0);
}

}  // namespace reckon::rig
