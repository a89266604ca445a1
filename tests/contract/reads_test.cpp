#include "events/digest.hpp"
#include "tests/contract/cluster.hpp"

namespace reckon::contract {
namespace {

std::string story_of(const Items& events) {
  std::string story;
  for (const Json& event : events) {
    story += (story.empty() ? "" : ", ") + event["type"].string() + " " + std::string(object_name(event["object"]));
  }
  return story;
}

}  // namespace

TEST_CASE("discovery and 404s tell a missing resource from a missing object", "[contract]") {
  Cluster cluster;
  const Json served = cluster.send("GET", "/apis/kubeflow.org/v1beta1").body["resources"];
  CHECK(served.find("name", "workspaces")["namespaced"] == true);
  CHECK(served.find("name", "workspacekinds")["namespaced"] == false);
  CHECK(served.find("name", "workspaces/status")["kind"] == "Workspace");
  CHECK(cluster.send("GET", "/api/v1").body["resources"].find("name", "pods"));
  CHECK(cluster.send("GET", "/apis/example.test/v1").code == 404);
  CHECK(!object_uid(cluster.get("Namespace/kube-system")).empty());

  const Reply no_resource = cluster.send("GET", "/apis/apps/v1/namespaces/default/gadgets/a");
  CHECK(no_resource.code == 404);
  CHECK(!no_resource.body.get("details.name"));
  const Reply no_object = cluster.send("GET", cluster.path("Deployment/a"));
  CHECK(no_object.verdict() == "404 NotFound");
  CHECK(no_object.body["details"] == "{group: apps, kind: deployments, name: a}"_yaml);
}

TEST_CASE("a list obeys its namespace and selectors", "[contract]") {
  Cluster cluster;
  cluster.create("Secret/c", "{metadata: {labels: {k: two}}, type: example.test/other}"_yaml);
  cluster.create("Secret/b", "metadata: {labels: {k: one, other: ''}}"_yaml);
  cluster.create("Secret/a");
  const auto by = [&](const std::string& sort, std::string_view selector) {
    return names_of(cluster.list("Secret", sort + "Selector=" + url_escape(selector)));
  };
  CHECK(by("label", "") == "a b c");
  CHECK(by("label", "k") == "b c");
  CHECK(by("label", "!k") == "a");
  CHECK(by("label", "k=one") == "b");
  CHECK(by("label", "k!=one") == "a c");
  CHECK(by("label", "k,other=") == "b");
  CHECK(by("field", "type=Opaque,metadata.name!=a") == "b");
  CHECK(by("field", "metadata.namespace!=" + cluster.ns).empty());
  CHECK(cluster.send("GET", cluster.path("Secret/") + "?labelSelector=%3D%3D%3D").verdict() == "400 BadRequest");
  CHECK(cluster.send("GET", "/api/v1/secrets?fieldSelector=metadata.namespace%3D" + cluster.ns).body["items"].size() ==
        3);
  CHECK(cluster.send("GET", "/api/v1/namespaces/none/secrets").body["items"].empty());
}

TEST_CASE("the pages of a list are one snapshot", "[contract]") {
  Cluster cluster;
  for (const std::string name : {"a", "b", "c", "e", "f"}) cluster.create("ConfigMap/" + name);
  const std::string path = cluster.path("ConfigMap/") + "?limit=2";
  Json page = cluster.send("GET", path).body;
  const std::string version = version_of(page);
  cluster.remove("ConfigMap/c");
  cluster.create("ConfigMap/d");
  cluster.patch("ConfigMap/e", "data: {k: v}"_yaml);

  Items items = page["items"].to_items();
  CHECK(items.size() == 2);
  while (!page.get("metadata.continue").empty()) {
    page = cluster.send("GET", path + "&continue=" + url_escape(page.get("metadata.continue").str())).body;
    CHECK(version_of(page) == version);
    for (const Json& item : page["items"].items()) items.push_back(item);
  }
  REQUIRE(names_of(items) == "a b c e f");
  CHECK(!items[3]["data"]);
  CHECK(story_of(cluster.events("ConfigMap", "resourceVersion=" + version, 3)) == "DELETED c, ADDED d, MODIFIED e");
}

TEST_CASE("a watch sees objects enter and leave its selector", "[contract]") {
  Cluster cluster;
  const std::string start = version_of(cluster.create("ConfigMap/a"));
  cluster.patch("ConfigMap/a", "data: {k: unseen}"_yaml);
  cluster.patch("ConfigMap/a", "metadata: {labels: {ours: 'yes'}}"_yaml);
  const Json inside = cluster.patch("ConfigMap/a", "data: {k: seen}"_yaml);
  const Json outside = cluster.patch("ConfigMap/a", "metadata: {labels: null}"_yaml);
  cluster.create("ConfigMap/b", "metadata: {labels: {ours: 'yes'}}"_yaml);
  cluster.remove("ConfigMap/b");

  const Items events = cluster.events("ConfigMap", "labelSelector=ours&resourceVersion=" + start, 5);
  REQUIRE(story_of(events) == "ADDED a, MODIFIED a, DELETED a, ADDED b, DELETED b");
  CHECK(events[1]["object"] == inside);
  CHECK(events[2]["object"] == inside.with_path("metadata.resourceVersion", version_of(outside)));
  CHECK(is_older(version_of(events[3]["object"]), version_of(events[4]["object"])));
}

TEST_CASE("a watch from version 0 begins with what there is", "[contract]") {
  Cluster cluster;
  const Json object = cluster.create("ConfigMap/a");
  CHECK(cluster.events("ConfigMap", "resourceVersion=0", 1).at(0) ==
        Json::object({{"type", "ADDED"}, {"object", object}}));
}

TEST_CASE("a watch from a forgotten version ends with an ERROR event", "[contract]") {
  Cluster cluster;
  const Items events = cluster.events("Workspace", "resourceVersion=" + cluster.side->forgotten_version(), 1);
  REQUIRE(events.size() == 1);
  CHECK(events[0]["type"] == "ERROR");
  CHECK(events[0].get("object.code") == 410);
  CHECK(events[0].get("object.reason") == "Expired");
}

TEST_CASE("an Event that is recorded through the newer API is read through the core one", "[contract]") {
  Cluster cluster;
  const Json event = R"({apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: a}, type: Warning, action: Test,
      reason: Trouble, note: Some words, eventTime: '2030-01-01T00:00:00.000000Z', reportingController: example.test/test,
      reportingInstance: one, regarding: {kind: Pod, name: a, uid: b}})"_yaml.with_path("regarding.namespace",
                                                                                        cluster.ns);
  REQUIRE(cluster.send("POST", "/apis/events.k8s.io/v1/namespaces/" + cluster.ns + "/events", event).code == 201);
  const Items warnings = cluster.list("Event", "fieldSelector=type%3DWarning");
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0]["involvedObject"] == event["regarding"]);
  CHECK(warnings[0]["message"] == event["note"]);
  CHECK(warnings[0]["eventTime"] == event["eventTime"]);
}

}  // namespace reckon::contract
