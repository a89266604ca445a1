#include "actors/devworkspace_admission/hooks.hpp"

#include <algorithm>

#include "actors/devworkspace_admission/authors.hpp"
#include "actors/devworkspace_admission/marks.hpp"
#include "events/merge_patch.hpp"
#include "tests/actors/devworkspace_admission/authority.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

using Text = const char*;

constexpr Text config_map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: flags}}";
constexpr Text restricted = "metadata: {annotations: {controller.devfile.io/restricted-access: 'true'}}";
constexpr Text lifted = "metadata: {annotations: {controller.devfile.io/restricted-access: null}}";

Json changed(const Json& object, std::string_view change) { return apply_merge_patch(object, yaml(change)); }

Json workspace(std::string_view devfile = "{}") {
  const Json plain = yaml(R"({apiVersion: workspace.devfile.io/v1alpha2, kind: DevWorkspace, metadata: {name: dev},
      spec: {started: true, template: {components: [{name: tools, container: {image: tools}}]}}})");
  return apply_merge_patch(plain, Json().with_path("spec.template", yaml(devfile)));
}

Json holding(const Json& component) {
  return workspace().with_path("spec.template.components", Json::array({component}));
}

// Of ada's workspace "dev".
Json child(std::string_view api_version, std::string_view kind, bool is_restricted) {
  Json pod = yaml(R"({metadata: {labels: {controller.devfile.io/devworkspace_id: id, controller.devfile.io/creator:
      ada-uid, controller.devfile.io/devworkspace_name: dev}},
      spec: {containers: [{image: a}], initContainers: [{image: b}]}})");
  if (is_restricted) pod = changed(pod, restricted);
  const Json object = kind == "Deployment" ? pod.with("spec", Json().with("template", pod)) : pod;
  return object.with("apiVersion", api_version).with("kind", kind).with_path("metadata.name", "id");
}

// Both hooks, as the API server calls them.
struct Door : Authority {
  Verdict verdict;
  Json stored;  // With the patch applied.

  // Returns the refusal, if any.
  std::string write(const Json& by, const Json& object, const Json& old = {}) {
    const std::string version = object["apiVersion"].string();
    const Json kind = Json::object(
        {{"group", group_of(version)}, {"version", version.substr(version.find('/') + 1)}, {"kind", object["kind"]}});
    const AdmissionRequest request{old ? "UPDATE" : "CREATE", object, old, by, kind, "team", "dev"};
    verdict = mutating_hook().review(request, *this);
    if (!verdict.allowed()) return verdict.denial;
    stored = object;
    for (const Json& operation : verdict.patch) {
      std::string path = operation["path"].string().substr(1);
      std::replace(path.begin(), path.end(), '/', '.');
      stored = stored.with_path(path, operation["value"]);
    }
    return object["kind"] == "DevWorkspace" ? validating_hook().review(request, *this).denial : "";
  }
  std::string edit(const Json& by, std::string_view change) { return write(by, changed(stored, change), Json(stored)); }
  std::string enter(const Json& by, Text options = "PodExecOptions") {
    return validating_hook().review({"CONNECT", {}, {}, by, Json().with("kind", options), "team", "id"}, *this).denial;
  }
  std::set<std::string> authors() const {
    std::set<std::string> names;
    for (const Json& author : authors_of(stored).value_or(Items())) names.insert(author["username"].string());
    return names;
  }
};

// An empty expectation stands for being let in.
void check_refusal(const std::string& refusal, const std::string& expected) {
  CAPTURE(refusal);
  CHECK(refusal.empty() == expected.empty());
  CHECK_THAT(refusal, Contains(expected));
}

}  // namespace

TEST_CASE("A workspace's creator is who made it, whatever they claim, and stays") {
  Door door;
  CHECK(
      door.write(user("ada"), changed(workspace(), "metadata: {labels: {controller.devfile.io/creator: x}}")).empty());
  CHECK(label(door.stored, creator_label) == "ada-uid");
  CHECK(door.reviews == 0);
  CHECK(!door.stored.get("metadata.annotations"));
  for (Text name : {"ada", "bob", "operator"})
    check_refusal(door.edit(user(name), "metadata: {labels: {controller.devfile.io/creator: bob-uid}}"), "creator");
  CHECK(door.edit(user("bob"), "metadata: {labels: null}").empty());
  CHECK(label(door.stored, creator_label) == "ada-uid");
  CHECK(door.edit(user("operator"), "status: {devworkspaceId: one}").empty());
  check_refusal(door.edit(user("ada"), "status: {devworkspaceId: two}"), "id cannot");

  SECTION("one from before the webhooks can be edited, but not claimed") {
    door.stored = workspace();
    CHECK(door.edit(user("bob"), "spec: {started: false}").empty());
    CHECK(!label(door.stored, creator_label));
    check_refusal(door.edit(user("bob"), "metadata: {labels: {controller.devfile.io/creator: bob-uid}}"), "creator");
  }
}

TEST_CASE("Others may only start, stop and label a restricted workspace") {
  const auto [name, change, refusal] = GENERATE(table<Text, Text, Text>({
      {"ada", "spec: {routingClass: cluster}", ""},
      {"ada", lifted, ""},
      {"operator", "spec: {routingClass: cluster}", ""},
      {"bob", "spec: {started: false}", ""},
      {"bob", "metadata: {labels: {team: blue}}", ""},
      {"bob", "spec: {template: {variables: {a: b}}}", "restricted access"},
      {"bob", lifted, "lift"},
  }));
  CAPTURE(name, change);
  Door door;
  REQUIRE(door.write(user("ada"), changed(workspace(), restricted)).empty());
  check_refusal(door.edit(user(name), change), refusal);
}

TEST_CASE("Only its creator enters a restricted workspace's pod") {
  Door door;
  CHECK(door.enter(user("bob")).empty());  // There is no such pod, which the server will say.
  door.live = child("v1", "Pod", false);
  CHECK(door.enter(user("bob")).empty());
  door.live = child("v1", "Pod", true);
  CHECK(door.enter(user("ada")).empty());
  for (Text name : {"bob", "operator"}) check_refusal(door.enter(user(name)), "only its creator");
  check_refusal(door.enter(user("bob"), "PodAttachOptions"), "only its creator");

  SECTION("users with no uid are told apart by name") {
    const Json ada = user("ada").with("uid", {});
    const Json bob = user("bob").with("uid", {});
    REQUIRE(door.write(ada, changed(workspace(), restricted)).empty());
    check_refusal(door.edit(bob, "spec: {routingClass: cluster}"), "restricted access");
    CHECK(door.edit(bob, R"(metadata: {annotations: {reckon/authors: '{"creator": "bob"}'}})").empty());
    door.seen = door.stored;
    door.live = changed(door.live, "metadata: {labels: {controller.devfile.io/creator: ''}}");
    CHECK(door.enter(ada).empty());
    check_refusal(door.enter(bob), "only its creator");
  }
}

TEST_CASE("Children keep their marks, and a restricted one what it runs") {
  const auto [kind, is_restricted, name, change, refusal] = GENERATE(table<std::string, bool, Text, Text, Text>({
      {"Pod", false, "bob", "spec: {containers: [{image: c}]}", ""},
      {"Pod", false, "bob", "metadata: {labels: {controller.devfile.io/creator: null}}", "creator"},
      {"Pod", false, "bob", "metadata: {labels: {controller.devfile.io/devworkspace_id: x}}", "devworkspace_id"},
      {"Pod", true, "ada", "spec: {containers: [{image: c}]}", ""},
      {"Pod", true, "ada", lifted, "taken back"},
      {"Pod", true, "bob", "metadata: {annotations: {note: x}}", ""},
      {"Pod", true, "bob", "metadata: {labels: {controller.devfile.io/devworkspace_name: x}}", "devworkspace_name"},
      {"Pod", true, "bob", "metadata: {labels: {controller.devfile.io/devworkspace_id: null}}", ""},
      {"Pod", true, "bob", "spec: {initContainers: [{image: c}]}", "what runs"},
      {"Pod", true, "bob", "spec: {ephemeralContainers: [{image: c}]}", "what runs"},
      {"Deployment", false, "bob", "spec: {template: {metadata: {labels: null}}}", ""},
      {"Deployment", false, "bob", "spec: {template: {metadata: {labels: {controller.devfile.io/creator: x}}}}",
       "creator"},
      {"Deployment", true, "bob", "spec: {replicas: 0}", ""},
      {"Deployment", true, "bob", "spec: {template: {metadata: {annotations: null}}}", "taken back"},
      {"Deployment", true, "bob", "spec: {template: {spec: {containers: [{image: c}]}}}", "what runs"},
      {"Deployment", true, "operator", lifted, ""},
      {"Service", true, "bob", lifted, "taken back"},
      {"Service", true, "bob", "metadata: {labels: {controller.devfile.io/devworkspace_id: null}}", ""},
  }));
  CAPTURE(kind, is_restricted, name, change);
  Door door;
  const Json before = door.stored = child(kind == "Deployment" ? "apps/v1" : "v1", kind, is_restricted);
  check_refusal(door.edit(user(name), change), refusal);
  CHECK(door.stored.get("metadata.labels") == before.get("metadata.labels"));
  CHECK(label(door.stored.get("spec.template"), creator_label) == label(before.get("spec.template"), creator_label));
}

TEST_CASE("Only the operator says what a Deployment's pod was downloaded from") {
  constexpr Text forgery = "metadata: {annotations: {reckon/downloads: forged}}";
  const auto kept = [](const Door& door) { return annotation(door.stored, downloads_annotation); };
  Door door;
  CHECK(door.write(user("bob"), changed(child("apps/v1", "Deployment", false), forgery)).empty());
  CHECK_FALSE(kept(door));
  CHECK(door.edit(user("operator"), "metadata: {annotations: {reckon/downloads: real}}").empty());
  CHECK(door.edit(user("bob"), forgery).empty());
  CHECK(kept(door) == "real");
}

TEST_CASE("A new child needs its marks, and a restricted one is the operator's to make") {
  Door door;
  const Json anonymous =
      changed(child("v1", "Pod", false), "metadata: {labels: {controller.devfile.io/creator: null}}");
  check_refusal(door.write(user("bob"), anonymous), "needs the label controller.devfile.io/creator");
  CHECK(door.write(user("bob"), changed(anonymous, "metadata: {ownerReferences: [{controller: true}]}")).empty());
  const Json bare = child("apps/v1", "Deployment", false).with("spec", {});
  check_refusal(door.write(user("bob"), bare), "pod template");
  CHECK(door.write(user("operator"), bare).empty());
  CHECK(door.write(user("bob"), child("batch/v1", "Job", false)).empty());
  check_refusal(door.write(user("ada"), child("batch/v1", "Job", true)), "Only the operator");
  CHECK(door.write(user("operator").with("uid", {}), child("route.openshift.io/v1", "Route", true)).empty());
}

TEST_CASE("A component is let in only if both its user and the operator could make its object") {
  const auto [inlined, forbidden, refusal] = GENERATE(table<Text, Text, Text>({
      {config_map, "", ""},
      {config_map, "ada: get configmaps", R"("ada" may not get configmaps)"},
      {config_map, "ada: delete configmaps", "may not delete"},
      {config_map, "operator: patch configmaps", "administrator"},
      {"{apiVersion: networking.k8s.io/v1, kind: Ingress}", "ada: update ingresses.networking.k8s.io", "ingresses"},
      {"{apiVersion: route.openshift.io/v1, kind: Route, spec: {tls: {termination: edge}}}",
       "ada: create routes/custom-host.route.openshift.io", ""},
      {"{apiVersion: route.openshift.io/v1, kind: Route, spec: {host: a}}",
       "ada: create routes/custom-host.route.openshift.io", "custom-host"},
      {"{apiVersion: v1, kind: Pod, metadata: {annotations: {openshift.io/required-scc: all}}}",
       R"(ada: use securitycontextconstraints.security.openshift.io "all")", "may not use"},
      {"{apiVersion: v1, kind: Pod, metadata: {annotations: {controller.devfile.io/restricted-access: 'true'}}}", "",
       "restricted-access"},
      {"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding}", "", "grant no rights"},
      {"{apiVersion: authorization.openshift.io/v1, kind: RoleBinding}", "", "grant no rights"},
      {"{apiVersion: workspace.devfile.io/v1alpha2, kind: DevWorkspaceTemplate}", "", "no workspace may make"},
      {"{apiVersion: v1, kind: List}", "", "List"},
      {"{apiVersion: v1, kind: Namespace}", "", "does not have in namespaces"},
      {"{apiVersion: example.test/v1, kind: Thing}", "", "does not have in namespaces"},
      {"{apiVersion: ../v1, kind: Pod}", "", "no object"},
      {"", "", "no object"},
      {"{", "", "cannot be read"},
  }));
  CAPTURE(inlined, forbidden);
  Door door;
  door.forbidden = {forbidden};
  check_refusal(door.write(user("ada"), holding(component_with(inlined))), refusal);
}

TEST_CASE("A component is checked when it comes, changes or is switched on, and in a template too") {
  Door door;
  door.forbidden = {"bob: create configmaps"};
  const Json on = holding(component_with(config_map));
  REQUIRE(door.write(user("bob"), holding(component_with(config_map, false))).empty());
  check_refusal(door.write(user("bob"), on, Json(door.stored)), "may not create");
  REQUIRE(door.write(user("ada"), on, Json(door.stored)).empty());
  CHECK(door.edit(user("bob"), "spec: {template: {variables: {a: b}}}").empty());
  const Json other = holding(component_with("{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}"));
  check_refusal(door.write(user("bob"), other, Json(door.stored)), "may not create");
  check_refusal(door.write(user("bob"), on.with("kind", "DevWorkspaceTemplate").with("spec", on.get("spec.template"))),
                "may not create");

  door.reviews = 0;
  CHECK(
      door.write(user("ada"), on.with_path("spec.template.components", Items(32, component_with(config_map)))).empty());
  CHECK(door.reviews == 8);
  check_refusal(
      door.write(user("ada"), on.with_path("spec.template.components", Items(33, component_with(config_map)))),
      "limit is 32");
}

TEST_CASE("An SCC needs OpenShift and the right to use it, and is never swapped") {
  Door door;
  door.forbidden = {R"(bob: use securitycontextconstraints.security.openshift.io "builds")"};
  const Json asking = workspace("attributes: {controller.devfile.io/scc: builds}");
  check_refusal(door.write(user("bob"), asking), "may not use");
  check_refusal(door.write(user("bob"), asking, workspace()), "may not use");
  check_refusal(door.write(user("ada"), workspace("attributes: {controller.devfile.io/scc: ''}")), "must name");
  REQUIRE(door.write(user("ada"), asking).empty());
  CHECK(door.edit(user("bob"), "spec: {started: false}").empty());
  check_refusal(door.edit(user("ada"), "spec: {template: {attributes: {controller.devfile.io/scc: x}}}"), "changed");
  door.is_openshift = false;
  check_refusal(door.write(user("ada"), asking), "only on OpenShift");
}

TEST_CASE("Whoever writes an import or a variable answers for it, and cannot say otherwise") {
  using Names = std::set<std::string>;
  Door door;
  REQUIRE(door.write(user("ada"), workspace("parent: {id: go}")).empty());
  const Json by_ada = door.stored;
  CHECK(door.write(user("bob"), by_ada).empty());
  CHECK(door.authors() == Names{"bob"});
  CHECK(door.write(user("bob"), by_ada.with_path("metadata.labels", {}), Json(door.stored)).empty());
  CHECK(door.authors() == Names{"bob"});
  CHECK(door.edit(user("ada"), "spec: {template: {variables: {a: b}}}").empty());
  CHECK(door.edit(user("cyd"), "{spec: {started: false}, metadata: {annotations: null}}").empty());
  CHECK(door.edit(user("cyd"), "spec: {started: true}").empty());
  CHECK(door.authors() == Names{"ada", "bob"});
  CHECK(door.edit(user("ada"), "spec: {template: {parent: {id: rust}}}").empty());
  CHECK(door.authors() == Names{"ada"});
  CHECK(door.edit(user("ada"), "spec: {template: {parent: null}}").empty());
  CHECK(!annotation(door.stored, authors_annotation));

  SECTION("an import with no author gets the next who starts the workspace, and never the operator") {
    door.stored = by_ada.with_path("metadata.annotations", {});
    CHECK(door.edit(user("operator"), "spec: {started: false}").empty());
    CHECK(!authors_of(door.stored));
    CHECK(door.edit(user("cyd"), "spec: {started: true}").empty());
    CHECK(door.authors() == Names{"cyd"});
  }
  SECTION("what was written behind an object selector is not believed") {
    door.seen = yaml(R"({metadata: {name: controller.devfile.io}, webhooks: [{
        objectSelector: {matchExpressions: [{key: unseen, operator: DoesNotExist}]},
        rules: [{apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['*']}]}]})");
    door.stored = changed(by_ada, "metadata: {labels: {unseen: 'yes'}}");
    CHECK(door.edit(user("bob"), "metadata: {labels: {unseen: null}}").empty());
    CHECK(door.authors() == Names{"bob"});
    CHECK(label(door.stored, creator_label) == "bob-uid");
  }
}

TEST_CASE("A devfile's events, projects and merge target must make sense") {
  const auto [devfile, refusal] = GENERATE(table<Text, Text>({
      {"events: {preStart: [make, MAKE], postStart: [run, runs], preStop: [run]}", ""},
      {"events: {postStop: [absent]}", "no such command"},
      {"events: {preStart: [run]}", "neither an apply"},
      {"events: {preStart: [runs]}", "neither an apply"},
      {"events: {preStop: [make]}", "neither an exec"},
      {"projects: [{name: a, zip: {}}, {name: b, git: {remotes: {x: u, z: v}, checkoutFrom: {remote: z}}}]", ""},
      {"projects: [{name: a, git: {remotes: {}}}]", "no remote"},
      {"projects: [{name: a, git: {remotes: {x: u, z: v}}}]", "needs checkoutFrom"},
      {"dependentProjects: [{name: a, git: {remotes: {x: u}, checkoutFrom: {remote: z}}}]", "none of its remotes"},
      {"starterProjects: [{name: a, git: {remotes: {x: u, z: v}, checkoutFrom: {remote: z}}}]", "only one remote"},
      {"components: [{name: a, container: {}, attributes: &m {controller.devfile.io/merge-contribution: 'true'}},"
       " {name: b, volume: {}, attributes: *m}]",
       ""},
      {"components: [{name: a, container: {}, attributes: &m {controller.devfile.io/merge-contribution: true}},"
       " {name: b, container: {}, attributes: *m}]",
       R"("a", "b")"},
      {"components: [{name: a, container: {}, attributes: {controller.devfile.io/merge-contribution: 3}}]", "true or"},
  }));
  CAPTURE(devfile);
  const Json object = workspace(devfile).with_path(
      "spec.template.commands",
      yaml("[{id: run, exec: {}}, {id: make, apply: {}}, {id: runs, composite: {commands: [run, imported]}}]"));
  Door door;
  check_refusal(door.write(user("ada"), object), refusal);
  // One that was stored with the fault can still be stopped.
  CHECK(door.write(user("ada"), changed(object, "spec: {started: false}"), object).empty());
}

TEST_CASE("What has no effect is warned about once, when it is added") {
  Door door;
  REQUIRE(door.write(user("ada"), workspace("components: [{name: a, container: {dedicatedPod: true}}]")).empty());
  CHECK(door.verdict.warnings == Paths{R"(These parts of the devfile have no effect: dedicatedPod of "a")"});
  REQUIRE(
      door.edit(user("ada"), "spec: {template: {commands: [{id: c, apply: {}}], events: {postStop: [c]}}}").empty());
  CHECK(door.verdict.warnings == Paths{R"(These parts of the devfile have no effect: the postStop event "c")"});
  REQUIRE(door.edit(user("ada"), "spec: {template: {variables: {a: b}}}").empty());
  CHECK(door.verdict.warnings.empty());
}

TEST_CASE("v1alpha1, and kinds that the hooks do not know, are refused by name") {
  Door door;
  check_refusal(door.write(user("ada"), workspace().with("apiVersion", "workspace.devfile.io/v1alpha1")), "v1alpha2");
  check_refusal(door.write(user("ada"), yaml(config_map)), "ConfigMap");
}

}  // namespace reckon::devworkspace
