// deploy/ on a real API server. Nothing runs containers here, so the binary is started as the pod would start it.
#include "events/digest.hpp"
#include "events/object.hpp"
#include "events/yaml.hpp"
#include "tests/e2e/rig/operator.hpp"
#include "tests/e2e/rig/sandbox.hpp"
#include "tests/e2e/rig/webhooks.hpp"
#include "tests/support/catch.hpp"

namespace reckon::rig {
namespace {

constexpr const char* home = "reckon-system";
constexpr const char* account = "system:serviceaccount:reckon-system:reckon";

Items render(const std::string& folder) {
  const Folder empty_home;
  const Arguments command = {"kubectl", "kustomize", source_path(folder)};
  return parse_yaml_documents(output_of(command, {{"HOME", empty_home.path()}}), folder);
}

Json the(const Items& objects, std::string_view kind) {
  Json found = Json(objects).find("kind", kind);
  REQUIRE(found);
  return found;
}

// A control plane of its own, since a registered webhook would get in the way of other tests.
struct Cluster {
  Cluster() {
    for (const char* kind : {"Issuer", "Certificate"}) plane.install_stand_in("cert-manager.io", "v1", kind);
    for (const char* kind : {"ServiceMonitor", "PrometheusRule"}) {
      plane.install_stand_in("monitoring.coreos.com", "v1", kind);
    }
    client.create(R"({"kind": "Namespace", "metadata": {"name": "kubeflow-workspaces"}})"_json);
  }

  // The answer to a dry run of the object's creation, or replacement.
  Json try_out(const Json& object) {
    return client.call("PATCH", client.path(key_of(object)) + "?dryRun=All&fieldManager=rig&fieldValidation=Strict",
                       object, "application/apply-patch+yaml");
  }

  // The webhooks are only tried out: no Service leads to the binary.
  void install(const Items& objects) {
    for (const Json& object : objects) {
      CAPTURE(key_of(object).text());
      CHECK_NOTHROW(object["kind"] == "ValidatingWebhookConfiguration" ? try_out(object) : client.apply(object));
    }
  }

  // A token of the ServiceAccount that holds for as long as a Secret of that name exists.
  std::string issue_token(const std::string& anchor) {
    const Json secret = R"({"apiVersion": "v1", "kind": "Secret"})"_json;
    client.create(secret.with("metadata", Json::object({{"namespace", home}, {"name", anchor}})));
    const Json request = Json().with_path("spec.boundObjectRef", secret.with("name", anchor));
    return client.call("POST", client.path({"ServiceAccount", home, "reckon"}, "token"), request)
        .get("status.token")
        .string();
  }

  void revoke_token(const std::string& anchor, const std::string& token) {
    client.remove({"Secret", home, anchor});
    ClusterConfig config = plane.config("admin");
    config.token = token;
    Client holder(config);
    eventually("the old token is refused", [&] { return holder.send({.path = "/api"}).code == 401; });
  }

  ControlPlane plane;
  Client& client = plane.client();
};

Json pod_of(const Json& workload) {
  const Json metadata = Json::object({{"namespace", home}, {"name", "reckon"}});
  const Json spec = workload.get("spec.template.spec");
  Items volumes = spec["volumes"].to_items();
  for (const Json& claim : workload.get("spec.volumeClaimTemplates").items()) {
    const std::string_view name = object_name(claim);
    volumes.push_back(Json().with("name", name).with_path("persistentVolumeClaim.claimName", name));
  }
  return Json::object(
      {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", metadata}, {"spec", spec.with("volumes", volumes)}});
}

// The container's arguments and variables, but for paths and addresses, which are this machine's.
OperatorOptions as_in_pod(const Json& container, const ControlPlane& plane, const Folder& mount) {
  OperatorOptions options{.kubeconfig = ""};
  REQUIRE(container["args"].at(0) == "run");
  for (const Json& argument : container["args"].items()) {
    const std::string_view flag = argument.str().substr(0, argument.str().find('='));
    if (flag != "run" && flag != "--data-dir" && !flag.ends_with("-bind-address"))
      options.flags.push_back(argument.string());
  }
  for (const Json& variable : container["env"].items()) {
    options.environment[variable["name"].string()] = variable["value"].string();
  }
  options.environment["KUBERNETES_SERVICE_HOST"] = "127.0.0.1";
  options.environment["KUBERNETES_SERVICE_PORT"] = std::to_string(plane.port());
  options.environment["RECKON_SERVICE_ACCOUNT_DIR"] = mount.path();
  write_file(mount / "ca.crt", read_file(plane.certificate_file()));
  write_file(mount / "namespace", home);
  return options;
}

// The names that stand before a selector of our job.
std::set<std::string> metrics_named_in(const std::string& text) {
  std::set<std::string> names;
  for (std::size_t end = text.find("{job="); end != std::string::npos; end = text.find("{job=", end + 1)) {
    const std::size_t start = text.find_last_not_of("abcdefghijklmnopqrstuvwxyz_", end - 1) + 1;
    names.insert(text.substr(start, end - start));
  }
  names.erase("up");  // Prometheus's own.
  return names;
}

void check_monitoring(const Items& objects, const Operator& reckon) {
  const std::string dashboard = the(objects, "ConfigMap")["data"]["reckon.json"].string();
  CHECK_FALSE(parse_json(dashboard)["panels"].empty());
  const std::set<std::string> names = metrics_named_in(dashboard + the(objects, "PrometheusRule").dump());
  CHECK(names.size() > 10);
  const std::string served = reckon.metrics();
  for (const std::string& name : names) {
    CAPTURE(name);
    CHECK(served.find("\n" + name) != std::string::npos);
  }
}

void check_nothing_forbidden(const ControlPlane& plane) {
  std::vector<Request> requests = plane.requests();
  std::erase_if(requests, [](const Request& request) { return request.user != account; });
  CHECK_FALSE(requests.empty());
  std::erase_if(requests, [](const Request& request) { return request.code != 403; });
  INFO(describe(requests));
  CHECK(requests.empty());
}

Json await_phase(Client& client, const Key& workspace, const std::string& phase) {
  Json found;
  eventually(workspace.text() + " is " + phase, [&] {
    found = client.get(workspace);
    if (found.get("status.phase") != phase) throw TransientError(found["status"].dump());
    return true;
  });
  return found;
}

}  // namespace

TEST_CASE("every overlay is accepted, and its pod passes the restricted Pod Security level", "[deploy]") {
  Cluster cluster;
  for (const std::string overlay :
       {"minimal", "default", "kubeflow", "takeover", "devworkspaces", "devworkspaces-admission",
        "devworkspaces-takeover", "tensorboards", "tinkerbell"}) {
    CAPTURE(overlay);
    const Items objects = render("deploy/overlays/" + overlay);
    cluster.install(objects);
    const Json pod = pod_of(the(objects, overlay == "takeover" ? "StatefulSet" : "Deployment"));
    eventually("the pod is admitted", [&] { return !cluster.try_out(pod).empty(); });
    CHECK_THROWS_WITH(cluster.try_out(pod.with_path("spec.hostPID", true)), Contains("restricted"));
    CHECK(pod.get("spec.containers").at(0).get("securityContext.readOnlyRootFilesystem") == true);
  }
}

TEST_CASE("a shadow that may only read plans the children of a new Workspace, and writes nothing", "[deploy][shadow]") {
  Cluster cluster;
  const Items objects = render("deploy/overlays/shadow");
  cluster.install(objects);
  for (const Json& object : objects) {
    for (const Json& rule : object["rules"].items()) CHECK(rule["verbs"] == Json::array({"get", "list", "watch"}));
  }
  const Folder mount;
  const std::string path = cluster.client.path({"ServiceAccount", "reckon-shadow", "reckon"}, "token");
  write_file(mount / "token", cluster.client.call("POST", path, R"({"spec": {}})"_json).get("status.token").string());
  OperatorOptions options =
      as_in_pod(the(objects, "Deployment").get("spec.template.spec.containers").at(0), cluster.plane, mount);
  options.flags.emplace_back("--leader-elect");
  Sandbox box(cluster.plane);
  Operator reckon(cluster.plane, options);
  box.client.apply(box.kind());
  box.client.apply(box.workspace("ada"));

  eventually("the plan has its children", [&] {
    const std::string plan = output_of({reckon_binary(), "plan", reckon.data_dir(), "ws/ada"});
    for (const std::string kind : {"ServiceAccount", "StatefulSet", "Service", "VirtualService"}) {
      if (plan.find("create " + kind + " ") == std::string::npos) throw TransientError(plan);
    }
    return true;
  });
  CHECK(reckon.stop() == 0);
  CHECK_THAT(reckon.log(), Contains("this is a dry run") && !Contains("not sent"));
  const std::vector<Request> requests = cluster.plane.requests();
  CHECK_FALSE(requests.empty());
  for (const Request& request : requests) {
    INFO(describe({request}));
    CHECK((!request.is_write() && request.code != 403 && request.resource != "leases"));
  }
  CHECK(reckon.replay().status == 0);
}

TEST_CASE("every alert has a section in the manual", "[deploy]") {
  const std::string manual = read_file(source_path("docs/alerts.md"));
  const Json rules = the(render("deploy/overlays/kubeflow"), "PrometheusRule").get("spec.groups").at(0)["rules"];
  REQUIRE_FALSE(rules.empty());
  for (const Json& rule : rules.items()) CHECK_THAT(manual, Contains("\n## " + rule["alert"].string() + "\n"));
}

TEST_CASE("as its ServiceAccount, reckon runs the examples and outlives its token", "[deploy]") {
  Cluster cluster;
  Client& client = cluster.client;
  const Items objects = render("deploy/overlays/kubeflow");
  cluster.install(objects);

  const Folder mount;
  const std::string first_token = cluster.issue_token("first");
  write_file(mount / "token", first_token);
  const Json container = the(objects, "Deployment").get("spec.template.spec.containers").at(0);
  Operator reckon(cluster.plane, as_in_pod(container, cluster.plane, mount));
  client.apply(on_loopback(the(objects, "ValidatingWebhookConfiguration"), reckon.webhook_port(),
                           cluster.plane.certificate_file()));

  for (const Json& object : render("examples")) client.apply(object);
  const Items workspaces = client.list("Workspace", "notebooks");
  REQUIRE_FALSE(workspaces.empty());
  for (const Json& workspace : workspaces) await_state(client, key_of(workspace), "Running");
  for (const char* kind : {"VirtualService", "RoleBinding"}) {
    eventually(std::string("each has a ") + kind,
               [&] { return client.list(kind, "notebooks").size() == workspaces.size(); });
  }
  const Key lease("Lease", home, "reckon");
  const Json holder = client.get(lease).get("spec.holderIdentity");
  CHECK_FALSE(holder.empty());

  const Key mary("Workspace/notebooks/mary");
  CHECK_THROWS_WITH(client.patch(mary, Json().with_path("spec.podTemplate.options.podConfig", "enormous")),
                    Contains("denied the request"));

  write_file(mount / "token", cluster.issue_token("second"));
  cluster.revoke_token("first", first_token);
  client.patch(mary, Json().with_path("spec.paused", true));
  await_state(client, mary, "Paused");
  eventually("the paused Workspace has followed its redirect",
             [&] { return client.get(mary).get("spec.podTemplate.options.imageConfig") == "scipy-1.10"; });

  // So far it has deleted nothing.
  client.patch(Key("WorkspaceKind/jupyterlab"), R"({"spec": {"podTemplate": {"serviceAccount": null}}})"_json);
  eventually("the bindings are gone", [&] { return client.list("RoleBinding", "notebooks").empty(); });

  CHECK(client.get(lease).get("spec.holderIdentity") == holder);
  check_monitoring(objects, reckon);
  CHECK(reckon.stop() == 0);
  check_nothing_forbidden(cluster.plane);
  CHECK(reckon.replay().status == 0);
}

TEST_CASE("as its ServiceAccount, reckon serves the Tensorboard examples and repairs them", "[deploy]") {
  Cluster cluster;
  Client& client = cluster.client;
  const Items objects = render("deploy/overlays/tensorboards");
  cluster.install(objects);
  const Folder mount;
  write_file(mount / "token", cluster.issue_token("only"));
  const Json container = the(objects, "Deployment").get("spec.template.spec.containers").at(0);
  Operator reckon(cluster.plane, as_in_pod(container, cluster.plane, mount));
  const auto digits = [](std::string_view kind) { return Key(kind, "training", "digits"); };

  for (const Json& object : render("examples/tensorboards")) client.apply(object);
  eventually("kubectl shows that both are available", [&] {
    const std::string table = cluster.plane.kubectl({"get", "tensorboards", "--namespace=training"}).out;
    return table.find("Available") != table.rfind("Available");
  });

  for (const char* kind : {"Service", "VirtualService"}) {
    eventually(std::string("it has a ") + kind, [&] { return !client.get(digits(kind)).is_null(); });
    client.remove(digits(kind));
    eventually(std::string("it has a new ") + kind, [&] { return !client.get(digits(kind)).is_null(); });
  }
  client.patch(digits("Tensorboard"), Json().with_path("spec.logspath", "pvc://runs/letters"));
  eventually("only a pod with the new path is left", [&] {
    const Items pods = client.list("Pod", "training", "app=digits");
    return pods.size() == 1 && pods[0].get("spec.containers").at(0)["volumeMounts"].find("subPath", "letters");
  });
  CHECK(client.get(digits("Deployment")).get("spec.strategy.type") == "Recreate");

  CHECK(reckon.stop() == 0);
  check_nothing_forbidden(cluster.plane);
  CHECK(reckon.replay().status == 0);
}

TEST_CASE("as its ServiceAccount, reckon runs, routes and cleans up after the DevWorkspace examples", "[deploy]") {
  Cluster cluster;
  Client& client = cluster.client;
  const Items objects = render("deploy/overlays/devworkspaces");
  cluster.install(objects);
  const Folder mount;
  write_file(mount / "token", cluster.issue_token("only"));
  const Json container = the(objects, "Deployment").get("spec.template.spec.containers").at(0);
  Operator reckon(cluster.plane, as_in_pod(container, cluster.plane, mount));
  const auto await_count = [&](const std::string& kind, std::size_t count) {
    eventually(std::to_string(count) + " of " + kind, [&] { return client.list(kind, "studio").size() == count; });
  };

  for (const Json& object : render("examples/devworkspaces")) client.apply(object);
  await_count("DevWorkspace", 3);
  for (const Json& workspace : client.list("DevWorkspace", "studio")) await_phase(client, key_of(workspace), "Running");

  client.apply_yaml("{apiVersion: v1, kind: Namespace, metadata: {name: devworkspace-controller}}");
  client.apply_yaml(R"(
    apiVersion: controller.devfile.io/v1alpha1
    kind: DevWorkspaceOperatorConfig
    metadata: {name: devworkspace-operator-config, namespace: devworkspace-controller}
    config: {routing: {clusterHostSuffix: apps.example}})");
  client.patch(Key("DevWorkspace/studio/alan"), Json().with_path("spec.routingClass", "basic"));
  await_count("Ingress", 1);

  // The cluster comes to look like OpenShift.
  client.apply_yaml(
      "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: 'system:image-puller'}}");
  cluster.plane.install_stand_in("route.openshift.io", "v1", "Route");
  await_count("Route", 1);
  await_count("Ingress", 0);
  await_count("RoleBinding", 2);

  // No Job runs here, so this one waits until the shared claim goes with its last user.
  client.remove(Key("DevWorkspace/studio/barbara"));
  await_count("Job", 1);
  for (const char* name : {"alan", "edsger"}) client.remove({"DevWorkspace", "studio", name});
  for (const char* kind : {"DevWorkspace", "RoleBinding", "Role"}) await_count(kind, 0);
  eventually("the shared claim has gone",
             [&] { return !client.get(Key("PersistentVolumeClaim/studio/claim-devworkspace")); });

  CHECK(reckon.stop() == 0);
  check_nothing_forbidden(cluster.plane);
  CHECK(reckon.replay().status == 0);
}

TEST_CASE("as its ServiceAccount, reckon prepares the Tinkerbell examples and marks what holds a Secret", "[deploy]") {
  Cluster cluster;
  Client& client = cluster.client;
  const Items objects = render("deploy/overlays/tinkerbell");
  cluster.install(objects);
  const Folder mount;
  write_file(mount / "token", cluster.issue_token("only"));
  OperatorOptions options =
      as_in_pod(the(objects, "Deployment").get("spec.template.spec.containers").at(0), cluster.plane, mount);
  options.environment["TINKERBELL_TINK_CONTROLLER_REFERENCE_ALLOW_LIST_RULES"] =
      R"({"reference": {"name": ["enrolment"]}})";
  options.flags.emplace_back("--log-level=debug");
  for (const Json& object : render("examples/tinkerbell")) {
    eventually(key_of(object).text() + " is accepted", [&] { return !client.apply(object).empty(); });
  }
  Operator reckon(cluster.plane, options);

  const Json completed = R"({"status": {"conditions": [{"type": "Completed", "status": "True"}]}})"_json;
  const std::string job = "/apis/bmc.tinkerbell.org/v1alpha1/namespaces/metal/jobs/netboot-install-node1/status";
  eventually("the Job is made",
             [&] { return !client.call("PATCH", job, completed, "application/merge-patch+json").empty(); });
  for (const char* name : {"install-node1", "enrol-node2"}) {
    eventually(std::string(name) + " is PENDING", [&] {
      return client.get({"Workflow", "metal", name}).get("status.state") == "PENDING";
    });
  }
  const std::string value = "not-a-real-token";
  CHECK_THAT(client.get(Key("Workflow/metal/enrol-node2"))["status"].dump(), Contains(value));
  CHECK(client.get(Key("Hardware/metal/rack1-node1")).get("spec.interfaces").at(0).get("netboot.allowPXE") == true);

  CHECK(reckon.stop() == 0);
  CHECK_THAT(reckon.log(), Contains("could hand a Secret") && !Contains(value));
  std::set<std::string> marked;
  for (const Json& record : reckon.journal()) {
    if (record.get("note.sensitive").boolean()) {
      marked.insert(record["type"].string() + " " + record["object"].string());
    } else {
      CHECK_THAT(record.dump(), !Contains(value) && !Contains(base64_encode(value)));
    }
  }
  marked.erase("answer Workflow/metal/enrol-node2");  // There is one only if the watch overtook a write's answer.
  CHECK(marked == std::set<std::string>{"decision Workflow/metal/enrol-node2", "observation Workflow/metal/enrol-node2",
                                        "outcome Workflow/metal/enrol-node2"});
  check_nothing_forbidden(cluster.plane);
  CHECK(reckon.replay().status == 0);
}

}  // namespace reckon::rig
