#include "tests/contract/cluster.hpp"

namespace reckon::contract {

TEST_CASE("a write that changes something makes a version, and one that changes nothing makes none", "[contract]") {
  Cluster cluster;
  const Reply created = cluster.try_create("ConfigMap/a", "data: {k: one}"_yaml);
  CHECK(created.code == 201);
  CHECK(cluster.get("ConfigMap/a") == created.body);
  CHECK(cluster.patch("ConfigMap/a", "data: {k: one}"_yaml) == created.body);
  CHECK(cluster.patch("ConfigMap/a", "metadata: {labels: {}, finalizers: []}"_yaml) == created.body);
  CHECK(cluster.send("PUT", cluster.path("ConfigMap/a"), created.body).body == created.body);

  const Json changed = cluster.patch("ConfigMap/a", "data: {k: null, empty: ''}"_yaml);
  CHECK(changed["data"] == "empty: ''"_yaml);
  CHECK(is_older(version_of(created.body), version_of(changed)));
  CHECK(object_uid(changed) == object_uid(created.body));
  CHECK(cluster.try_create("ConfigMap/a", Json::object()).verdict() == "409 AlreadyExists");

  const Reply removed = cluster.try_remove("ConfigMap/a");
  CHECK(removed.body["status"] == "Success");
  CHECK(removed.body.get("details.uid") == object_uid(changed));
  CHECK(object_uid(cluster.create("ConfigMap/a")) != object_uid(changed));
}

TEST_CASE("a stale version or a wrong uid stops a write", "[contract]") {
  Cluster cluster;
  for (const std::string kind : {"ConfigMap", "Workspace"}) {
    INFO(kind);
    const std::string object = kind + "/a";
    const Json first = cluster.create(object, sample(kind));
    const Json second = cluster.patch(object, "metadata: {labels: {k: v}}"_yaml);
    const Json stale = Json().with("resourceVersion", version_of(first));
    CHECK(cluster.try_patch(object, Json().with("metadata", stale)).verdict() == "409 Conflict");
    CHECK(cluster.send("PUT", cluster.path(object), first).verdict() == "409 Conflict");
    CHECK(cluster.try_remove(object, Json().with("preconditions", stale)).verdict() == "409 Conflict");
    CHECK(cluster.try_patch(object, "metadata: {uid: other}"_yaml).verdict() == "422 Invalid metadata.uid");
    CHECK(cluster.send("PUT", cluster.path(object), second.with_path("metadata.uid", "other")).verdict() ==
          "409 Conflict");
    CHECK(cluster.try_remove(object, "preconditions: {uid: other}"_yaml).verdict() == "409 Conflict");
    CHECK(cluster.get(object) == second);
    CHECK(cluster.send("PUT", cluster.path(object), second.with_path("metadata.resourceVersion", {})).code ==
          (kind == "Workspace" ? 422 : 200));
    const Json exact = Json::object({{"uid", object_uid(second)}, {"resourceVersion", version_of(second)}});
    CHECK(cluster.try_remove(object, Json().with("preconditions", exact)).code == 200);
    CHECK(cluster.try_remove(object).verdict() == "404 NotFound");
    CHECK(cluster.try_patch(object, Json::object()).verdict() == "404 NotFound");
    CHECK(cluster.send("PUT", cluster.path(object), second).verdict() == "404 NotFound");
  }
}

TEST_CASE("of two who replace one Lease, the second loses", "[contract]") {
  Cluster cluster;
  const Json lease = cluster.create("Lease/a", "spec: {holderIdentity: one, leaseTransitions: 0}"_yaml);
  CHECK(lease["spec"] == "{holderIdentity: one, leaseTransitions: 0}"_yaml);
  const auto put = [&](const Json& object) { return cluster.send("PUT", cluster.path("Lease/a"), object).verdict(); };
  CHECK(put(lease.with_path("spec.holderIdentity", "two")) == "200");
  CHECK(put(lease.with_path("spec.holderIdentity", "three")) == "409 Conflict");
  CHECK(put(lease.with_path("metadata.resourceVersion", {})) == "422 Invalid metadata.resourceVersion");
  cluster.remove("Lease/a");
  CHECK(put(lease) == "409 Conflict");
  CHECK(put(lease.with_path("metadata.uid", {})) == "201");
}

TEST_CASE("a generation counts changes of the spec, and the start of deletion", "[contract]") {
  Cluster cluster;
  CHECK(object_generation(cluster.create("ConfigMap/a")) == 0);
  for (const std::string kind : {"Workspace", "StatefulSet", "Deployment"}) {
    INFO(kind);
    const std::string object = kind + "/a";
    const std::int64_t by_annotation = kind == "Deployment" ? 1 : 0;
    const auto generation_after = [&](const Json& patch) { return object_generation(cluster.patch(object, patch)); };
    CHECK(object_generation(cluster.create(object, sample(kind))) == 1);
    CHECK(generation_after("metadata: {labels: {k: v}, finalizers: [example.test/hold], generation: 9}"_yaml) == 1);
    CHECK(generation_after(kind == "Workspace" ? "spec: {paused: true}"_yaml : "spec: {replicas: 0}"_yaml) == 2);
    CHECK(generation_after("metadata: {annotations: {k: v}}"_yaml) == 2 + by_annotation);
    cluster.remove(object);
    CHECK(object_generation(cluster.get(object)) == 3 + by_annotation);
    cluster.patch(object, "metadata: {finalizers: null}"_yaml);
  }
}

TEST_CASE("a status is written through its subresource alone, and must fit the CRD", "[contract]") {
  Cluster cluster;
  const Json status = R"(status: {activity: {}, podTemplateOptions: {imageConfig: {}, podConfig: {}},
                                  podTemplatePod: {name: '', nodeName: ''}, unknown: 1})"_yaml;
  const Json created = cluster.create("Workspace/a", merged(sample("Workspace"), status));
  CHECK(!created["status"]);
  CHECK(cluster.patch("Workspace/a", status) == created);

  const Json written =
      cluster.patch("Workspace/a", merged(status, "{spec: {paused: true}, metadata: {uid: other}}"_yaml), "status");
  CHECK(written["spec"] == created["spec"]);
  CHECK(object_generation(written) == 1);
  CHECK(written["status"] == R"({activity: {lastActivity: 0, lastUpdate: 0}, lastRunningTime: 0, pauseTime: 0,
      pendingRestart: false, podTemplateOptions: {imageConfig: {}, podConfig: {}},
      podTemplatePod: {name: '', nodeName: ''}, state: Unknown, stateMessage: ''})"_yaml);
  const auto verdict = [&](const Json& patch) { return cluster.try_patch("Workspace/a", patch, "status").verdict(); };
  CHECK(verdict("status: {state: Asleep}"_yaml) == "422 Invalid status.state");
  CHECK(verdict("status: {pauseTime: soon}"_yaml) == "422 Invalid status.pauseTime");
  CHECK(verdict("status: {podTemplatePod: null}"_yaml) == "422 Invalid status.podTemplatePod");
  CHECK(verdict(Json().with_path("metadata.resourceVersion", version_of(created))) == "409 Conflict");

  cluster.create("ConfigMap/a");
  CHECK(cluster.try_patch("ConfigMap/a", status, "status").code == 404);
}

TEST_CASE("managedFields name each writer once", "[contract]") {
  Cluster cluster;
  cluster.create("Service/a", sample("Service"));
  const std::string path = cluster.path("Service/a");
  cluster.send("PATCH", path + "?fieldManager=ada", "metadata: {labels: {a: one}}"_yaml);
  cluster.send("PATCH", path + "?fieldManager=ada", "metadata: {labels: {a: two}}"_yaml);
  cluster.send("PATCH", path + "?fieldManager=idle", "metadata: {labels: {a: two}}"_yaml);
  const Json condition =
      "{type: Seen, status: 'True', reason: Test, message: '', lastTransitionTime: '2030-01-01T00:00:00Z'}"_yaml;
  cluster.send("PATCH", path + "/status?fieldManager=emmy",
               Json().with_path("status.conditions", Json::array({condition})));
  const Json entries = cluster.get("Service/a").get("metadata.managedFields");
  CHECK(entries.size() == 3);
  CHECK(entries.find("manager", "ada")["operation"] == "Update");
  CHECK(parse_time(entries.find("manager", "ada")["time"].str()));
  CHECK(!entries.find("manager", "ada")["subresource"]);
  CHECK(entries.find("manager", "emmy")["subresource"] == "status");
}

TEST_CASE("immutable fields cannot be changed", "[contract]") {
  Cluster cluster;
  const Json reselected = "spec: {selector: {matchLabels: {k: v}}, template: {metadata: {labels: {k: v}}}}"_yaml;
  const std::vector<std::pair<std::string, Json>> changes = {
      {"StatefulSet", reselected},
      {"StatefulSet", "spec: {serviceName: other}"_yaml},
      {"StatefulSet", "spec: {podManagementPolicy: Parallel}"_yaml},
      {"Deployment", reselected},
      {"Job", running_image("example.test/other:1")},
      {"Job", "spec: {completions: 2}"_yaml},
      {"Pod", "spec: {restartPolicy: Never}"_yaml},
      {"RoleBinding", "roleRef: {name: writer}"_yaml},
      {"Service", "spec: {clusterIP: None}"_yaml},
      {"Secret", "type: example.test/other"_yaml},
      {"PersistentVolumeClaim", "spec: {accessModes: [ReadWriteMany]}"_yaml},
      {"PersistentVolumeClaim", "spec: {resources: {requests: {storage: 1Mi}}}"_yaml},
      {"Workspace", "spec: {kind: other}"_yaml}};
  for (const auto& [kind, change] : changes) {
    INFO(kind << " " << change.dump());
    cluster.try_create(kind + "/a", sample(kind));
    CHECK_THAT(cluster.try_patch(kind + "/a", change).verdict(), Contains("422 Invalid"));
  }
  cluster.create("ConfigMap/a", "immutable: true"_yaml);
  CHECK(cluster.try_patch("ConfigMap/a", "data: {k: v}"_yaml).verdict() == "422 Invalid data");

  cluster.await("PersistentVolumeClaim/a", "status.phase", "Bound");
  CHECK(cluster.try_patch("PersistentVolumeClaim/a", "spec: {resources: {requests: {storage: 2Gi}}}"_yaml).code == 403);
  const Json service = cluster.get("Service/a");
  CHECK(cluster.patch("Service/a", "spec: {clusterIP: null, clusterIPs: null}"_yaml)["spec"] == service["spec"]);
  CHECK(cluster.patch("Service/a", "spec: {type: NodePort}"_yaml).get("spec.ports").at(0)["nodePort"]);
  CHECK(cluster.patch("Service/a", "spec: {type: ClusterIP}"_yaml)["spec"] == service["spec"]);
}

TEST_CASE("invalid objects are refused", "[contract]") {
  Cluster cluster;
  const auto with_containers = [](const Json& list) { return Json().with_path("spec.template.spec.containers", list); };
  const std::vector<std::pair<std::string, Json>> flaws = {
      {"ConfigMap/Capital", Json::object()},
      {"Service/1st", Json::object()},
      {"ConfigMap/a", "metadata: {labels: {k: two words}}"_yaml},
      {"ConfigMap/a", "metadata: {ownerReferences: [{apiVersion: v1, kind: Secret, name: a}]}"_yaml},
      {"ConfigMap/a", R"(metadata: {ownerReferences: [{apiVersion: v1, kind: Secret, name: a, uid: a, controller: true},
          {apiVersion: v1, kind: Secret, name: b, uid: b, controller: true}]})"_yaml},
      {"Service/a", "spec: {ports: []}"_yaml},
      {"Service/a", "spec: {ports: [{name: p, port: 1}, {name: p, port: 2}]}"_yaml},
      {"StatefulSet/a", "spec: {selector: {matchLabels: {k: v}}}"_yaml},
      {"Deployment/a", "spec: {replicas: -1}"_yaml},
      {"Deployment/a", "spec: {strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}"_yaml},
      {"Deployment/a", with_containers(Json::array())},
      {"Deployment/a", with_containers("[{name: a, image: i}, {name: a, image: i}]"_yaml)},
      {"Deployment/a", with_containers("[{name: a, image: i, volumeMounts: [{name: none, mountPath: /a}]}]"_yaml)},
      {"Deployment/a",
       with_containers("[{name: a, image: i, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]"_yaml)},
      {"Job/a", "spec: {template: {spec: {restartPolicy: null}}}"_yaml},
      {"PersistentVolumeClaim/a", "spec: {accessModes: null}"_yaml},
      {"Workspace/a", "spec: {podTemplate: {volumes: {data: [{pvcName: a}]}}}"_yaml}};
  for (const auto& [object, flaw] : flaws) {
    INFO(object << " " << flaw.dump());
    CHECK_THAT(cluster.try_create(object, merged(sample(Key(object).kind()), flaw)).verdict(), Contains("422 Invalid"));
  }
  CHECK(cluster.try_create("ConfigMap/a", "metadata: {namespace: other}"_yaml).verdict() == "400 BadRequest");
  CHECK(cluster.side->send({"POST", cluster.path("ConfigMap/"), "application/json", "{"}).code == 400);
  CHECK(cluster.try_create("Pod/a", merged(sample("Pod"), "spec: {serviceAccountName: none}"_yaml)).verdict() ==
        "403 Forbidden");
}

TEST_CASE("the server fills in, respells and prunes fields", "[contract]") {
  Cluster cluster;
  const Json secret = cluster.create("Secret/a", "{data: {a: YQ==, b: YQ==}, stringData: {b: b}}"_yaml);
  CHECK(secret.with("metadata", {}) == "{apiVersion: v1, kind: Secret, type: Opaque, data: {a: YQ==, b: Yg==}}"_yaml);

  const Json extras = "spec: {unknown: 1, podTemplate: {volumes: {data: [{pvcName: a, mountPath: /a}]}}}"_yaml;
  const Json spec = cluster.create("Workspace/a", merged(sample("Workspace"), extras))["spec"];
  CHECK(!spec["unknown"]);
  CHECK(spec["paused"] == false);
  CHECK(spec.get("podTemplate.volumes.data").at(0)["readOnly"] == false);

  const Json given =
      R"({x.test/a: '1.5', x.test/b: 1.5Gi, x.test/c: 1000m, x.test/d: 1024Mi, x.test/e: 0.5, x.test/f: 2000,
      x.test/g: 0.5Ki, x.test/h: '12e6', x.test/i: 0Gi, x.test/j: 1000Mi, x.test/k: 1.5G, storage: 2048Ki})"_yaml;
  const Json claim = cluster.create("PersistentVolumeClaim/a",
                                    sample("PersistentVolumeClaim").with_path("spec.resources.requests", given));
  CHECK(claim.get("spec.resources.requests") == R"({x.test/a: 1500m, x.test/b: 1536Mi, x.test/c: '1', x.test/d: 1Gi,
      x.test/e: 500m, x.test/f: 2k, x.test/g: '512', x.test/h: '12e6', x.test/i: '0', x.test/j: 1000Mi, x.test/k: 1500M,
      storage: 2Mi})"_yaml);

  const Json generated = cluster.create("ConfigMap/", "metadata: {generateName: stem-}"_yaml);
  CHECK(object_name(generated).size() == 10);
  CHECK(object_name(generated).starts_with("stem-"));
}

TEST_CASE("finalizers hold a deleted object, which takes no new one and goes with the last", "[contract]") {
  Cluster cluster;
  cluster.create("ConfigMap/a", "metadata: {finalizers: [example.test/a, example.test/b]}"_yaml);
  const Reply deleted = cluster.try_remove("ConfigMap/a");
  CHECK(deleted.code == 200);
  CHECK(is_terminating(deleted.body));
  CHECK(deleted.body.get("metadata.deletionGracePeriodSeconds") == 0);
  CHECK(cluster.try_remove("ConfigMap/a").body == deleted.body);
  CHECK(cluster.try_create("ConfigMap/a", Json::object()).verdict() == "409 AlreadyExists");
  CHECK(cluster.try_patch("ConfigMap/a", "metadata: {finalizers: [example.test/c]}"_yaml).verdict() ==
        "422 Invalid metadata.finalizers");
  const Json held =
      cluster.patch("ConfigMap/a", "metadata: {finalizers: [example.test/b], deletionTimestamp: null}"_yaml);
  CHECK(is_terminating(held));

  const Json last = cluster.patch("ConfigMap/a", "metadata: {finalizers: []}"_yaml);
  CHECK(!last.get("metadata.finalizers"));
  CHECK(version_of(last) == version_of(held));
  CHECK(!cluster.get("ConfigMap/a"));
  const Json event = cluster.events("ConfigMap", "resourceVersion=" + version_of(held), 1).at(0);
  CHECK(event["type"] == "DELETED");
  CHECK(event.get("object.metadata.finalizers") == held.get("metadata.finalizers"));
}

TEST_CASE("nothing is created in a namespace that is missing or terminating, and its content goes with it",
          "[contract]") {
  Cluster cluster;
  const Reply missing = cluster.send("POST", "/api/v1/namespaces/none/configmaps", "metadata: {name: a}"_yaml);
  CHECK(missing.verdict() == "404 NotFound");
  CHECK(missing.body["details"] == "{kind: namespaces, name: none}"_yaml);

  const std::string ns = "Namespace/" + cluster.ns;
  CHECK(label(cluster.get(ns), "kubernetes.io/metadata.name") == cluster.ns);
  cluster.create("ConfigMap/held", "metadata: {finalizers: [example.test/hold]}"_yaml);
  cluster.create("Secret/a");
  cluster.remove(ns);
  CHECK(cluster.get(ns).get("status.phase") == "Terminating");
  cluster.await_gone("Secret/a");
  const Reply refused = cluster.try_create("Secret/b", Json::object());
  CHECK(refused.code == 403);
  CHECK(refused.body.get("details.causes").find("reason", "NamespaceTerminating"));
  cluster.await("ConfigMap/held", "metadata.deletionGracePeriodSeconds", 0);
  CHECK(cluster.get(ns));
  cluster.patch("ConfigMap/held", "metadata: {finalizers: null}"_yaml);
  cluster.await_gone(ns);
}

}  // namespace reckon::contract
