// What a workspace's actor does with admission's word, and with the objects of its components.
#include "actors/devworkspace/system.hpp"
#include "actors/devworkspace_admission/authors.hpp"
#include "events/digest.hpp"
#include "events/intake.hpp"
#include "events/merge_patch.hpp"
#include "events/sensitivity.hpp"
#include "tests/actors/devworkspace_admission/authority.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"

namespace reckon::devworkspace {
namespace {

using Text = const char*;

constexpr Text flags_text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: flags, labels: {a: b}}, data: {x: z}}";

// A cluster with the webhooks registered, and a workspace with no container, which is running once it has its objects.
struct Guarded {
  Guarded() {
    const Json hooks = yaml(R"({metadata: {creationTimestamp: '2026-01-01T00:00:00Z'}, webhooks: [{
        namespaceSelector: {matchLabels: {guarded: 'yes'}},
        rules: [{apiGroups: ['*'], apiVersions: ['*'], resources: [devworkspaces, pods/exec], operations: ['*']}]}]})");
    cluster.put(mutating, hooks);
    cluster.put(validating, hooks);
    cluster.put(Key("Namespace/team"), yaml("metadata: {labels: {guarded: 'yes'}}"));
    cluster.refuse = [this](const Effect& effect) { return serve(effect); };
    cluster.put(dev, yaml(R"({spec: {started: true, routingClass: cluster, template: {
          attributes: {controller.devfile.io/storage-type: ephemeral}, components: [{name: v, volume: {}}]}},
        metadata: {creationTimestamp: '2026-01-01T00:00:01Z', labels: {controller.devfile.io/creator: ada-uid}}})"));
    rig.unserved = {"devworkspaceroutings/routes"};
  }

  std::optional<Outcome> serve(const Effect& effect) {
    if (is_inquiry(effect)) return Outcome{.code = 200, .result = authority.inquire(effect)};
    if (!is_unwatched(effect)) return std::nullopt;
    if (is_write(effect.verb)) writes.emplace_back(name_of(effect.verb));
    if (failure) return failure;
    if (effect.verb == Verb::patch && std::exchange(conflicts_once, false)) return Outcome{.code = 409};
    Effect plain = effect;
    plain.source = "plain";
    FakeCluster::Reply reply = cluster.apply(plain);
    const Source whole{.resource = {"v1", effect.target.kind()}, .shape = true};
    if (const auto seen = sight(whole, effect.target, reply.object))
      reply.outcome.result = seen->body.with_path("metadata.resourceVersion", seen->version);
    return reply.outcome;
  }

  // As the mutating hook would store it.
  void edit(const std::string& by, const Json& change) {
    const Json old = cluster.get(dev);
    const Json object = apply_merge_patch(old, change);
    const Json annotations = object.get("metadata.annotations");
    cluster.put(dev, object.with_path("metadata.annotations",
                                      annotations.with(authors_annotation, noted_authors(object, old, user(by)))));
  }
  void hold(std::string_view inlined) {
    edit("ada", Json().with_path("spec.template.components", Json::array({component_with(inlined)})));
  }
  void start() {
    rig.start();
    rig.run(5s);
  }
  Paths run() {
    rig.run(5s);
    return std::exchange(writes, {});
  }
  std::string phase() const { return cluster.get(dev).get("status.phase").string(); }
  std::string message() const { return cluster.get(dev).get("status.message").string(); }
  Json condition(std::string_view type) const { return cluster.get(dev).get("status.conditions").find("type", type); }

  const Key dev{"DevWorkspace/team/dev"};
  const Key flags{"ConfigMap/team/flags"};
  const Key mutating{"MutatingWebhookConfiguration/controller.devfile.io"};
  const Key validating{"ValidatingWebhookConfiguration/controller.devfile.io"};
  EngineRig rig{{&devworkspace_system()}};
  FakeCluster& cluster = rig.cluster;
  Authority authority;
  std::optional<Outcome> failure;  // Of every request about a component's object.
  bool conflicts_once = false;
  Paths writes;
};

}  // namespace

TEST_CASE("What depends on admission does not run unless admission has seen every write") {
  const auto [key, change, cause] = GENERATE(table<Text, Text, Text>({
      {"MutatingWebhookConfiguration/controller.devfile.io", "", "not registered"},
      {"ValidatingWebhookConfiguration/controller.devfile.io", "", "not registered"},
      {"ValidatingWebhookConfiguration/controller.devfile.io", "webhooks: []", "leave this workspace out"},
      {"Namespace/team", "metadata: {labels: null}", "leave this workspace out"},
      {"DevWorkspace/team/dev", "metadata: {creationTimestamp: '2026-01-01T00:00:00Z'}", "made before"},
      {"DevWorkspace/team/dev", "metadata: {labels: null}", "made before"},
      {"", "failurePolicy: Ignore", "may be skipped"},
      {"", "matchConditions: [{name: some}]", "may be skipped"},
      {"", "objectSelector: {matchLabels: {a: b}}", "leave this workspace out"},
  }));
  const std::string feature = GENERATE("nothing", "restricted access", "the component");
  CAPTURE(key, change, feature);
  Guarded site;
  if (*key == '\0') {
    const Json hook = apply_merge_patch(site.cluster.get(site.mutating)["webhooks"].at(0), yaml(change));
    site.cluster.patch(site.mutating, Json().with("webhooks", Json::array({hook})));
  } else if (*change == '\0') {
    site.cluster.remove(Key(key));
  } else {
    site.cluster.patch(Key(key), yaml(change));
  }
  if (feature == "the component") site.hold(flags_text);
  if (feature == "restricted access")
    site.edit("ada", yaml("metadata: {annotations: {controller.devfile.io/restricted-access: 'true'}}"));
  site.start();
  CHECK(site.phase() == (feature == "nothing" ? "Running" : "Failed"));
  if (feature != "nothing") CHECK_THAT(site.message(), Contains(feature) && Contains(cause));
  CHECK(site.writes.empty());
}

TEST_CASE("A watch that lags fails no restricted workspace, and losing the webhooks stops it") {
  Guarded site;
  const Json hooks = site.cluster.get(site.mutating);
  site.cluster.remove(site.mutating);
  site.start();
  site.rig.held_sources = {"devworkspace/mutating-webhooks"};
  site.cluster.put(site.mutating, hooks);
  site.edit("ada", yaml("metadata: {annotations: {controller.devfile.io/restricted-access: 'true'}}"));
  site.run();
  CHECK(site.phase() == "Running");
  site.cluster.remove(site.validating);
  site.run();
  CHECK(site.phase() == "Failed");
}

TEST_CASE("A component's object is made, repaired and updated, and is not written at rest") {
  Guarded site;
  site.hold(flags_text);
  site.start();
  CHECK(site.run() == Paths{"create"});
  CHECK(site.condition("KubernetesComponentsProvisioned")["status"] == "True");
  CHECK(label(site.cluster.get(site.flags), "controller.devfile.io/creator") == "ada-uid");
  CHECK(!controller_of(site.cluster.get(site.flags)));

  site.cluster.patch(site.flags, yaml("{metadata: {labels: {theirs: stays}}, data: {x: drift, more: drift}}"));
  CHECK(site.run() == Paths{"patch"});
  CHECK(site.cluster.get(site.flags)["data"] == yaml("x: z"));
  site.hold("{apiVersion: v1, kind: ConfigMap, metadata: {name: flags}, data: {w: z}}");
  CHECK(site.run() == Paths{"patch"});
  CHECK(site.cluster.get(site.flags)["data"] == yaml("w: z"));
  CHECK(!label(site.cluster.get(site.flags), "a"));
  CHECK(label(site.cluster.get(site.flags), "theirs") == "stays");
  site.cluster.remove(site.flags);
  CHECK(site.run() == Paths{"create"});
  CHECK(site.rig.decisions_that_replay_differently().empty());

  // As upstream leaves it, and with no memory of it.
  site.rig.stop();
  site.rig.journal = {};
  site.cluster.patch(site.flags, yaml("metadata: {annotations: null}"));
  site.start();
  CHECK(site.run().empty());
  CHECK(site.phase() == "Running");
  CHECK(site.authority.reviews == 0);
}

TEST_CASE("Upstream's webhooks do not vouch for a component, since they miss one that is switched on later") {
  Guarded site;
  const Json hook = site.cluster.get(site.mutating)["webhooks"].at(0);
  const Json upstream = hook.with_path("clientConfig.service.name", "devworkspace-webhookserver");
  site.cluster.patch(site.mutating, Json().with("webhooks", Json::array({upstream})));
  site.hold(flags_text);
  site.start();
  CHECK(site.run().empty());
  CHECK_THAT(site.message(), Contains("reckon's own webhooks"));
}

TEST_CASE("A devfile cannot lift its Deployment's restriction") {
  Guarded site;
  site.edit("ada", yaml(R"({metadata: {annotations: {controller.devfile.io/restricted-access: 'true'}},
      spec: {template: {components: [{name: tools, container: {image: tools,
          annotation: {deployment: {controller.devfile.io/restricted-access: 'false'}}}}]}}})"));
  site.start();
  CHECK(annotation(site.cluster.get(site.cluster.only("Deployment")), "controller.devfile.io/restricted-access") ==
        "true");
}

TEST_CASE("A webhook that rewrites a component's object causes no loop") {
  Guarded site;
  site.cluster.mutate = [&](const Key& key, const Json& object) {
    return key == site.flags ? object.with_path("data.x", "rewritten") : object;
  };
  site.hold(flags_text);
  site.start();
  CHECK(site.run() == Paths{"create"});
  CHECK(site.phase() == "Running");
}

TEST_CASE("A Pod is replaced when its spec is edited, and a claim is never updated") {
  Guarded site;
  site.hold("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: one}]}}");
  site.start();
  site.hold("{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: two}]}}");
  CHECK(site.run() == Paths{"create", std::string(name_of(Verb::remove)), "create"});
  site.hold("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {volumeName: one}}");
  CHECK(site.run() == Paths{"create"});
  site.hold("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {volumeName: two}}");
  CHECK(site.run().empty());
  CHECK_THAT(site.condition("DevWorkspaceWarning")["message"].string(), Contains("never updated"));
  CHECK(site.cluster.get(Key("Pod/team/p")));
}

TEST_CASE("An object that cannot be had fails the start, and says why") {
  const auto [inlined, cause] = GENERATE(table<Text, Text>({
      {flags_text, "does not belong to it"},
      {"{apiVersion: v1, kind: ConfigMap, metadata: {name: a/b}}", "no valid name"},
      {"{apiVersion: v1, kind: Namespace, metadata: {name: a}}", "does not have in namespaces"},
      {"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}}", "grant no rights"},
  }));
  Guarded site;
  site.cluster.put(site.flags, yaml("data: {somebody: else}"));
  site.hold(inlined);
  site.start();
  CHECK(site.phase() == "Failed");
  CHECK_THAT(site.message(), Contains(cause));
  CHECK(site.writes.empty());
}

TEST_CASE("An outage is waited out at a falling pace, and a refusal is not") {
  Guarded site;
  site.hold(flags_text);
  site.failure = Outcome{.code = GENERATE(403, 503), .message = "not now"};
  site.start();
  site.rig.take_requests();
  site.rig.run(60s);
  CHECK_THAT(site.message(), Contains("not now"));
  CHECK(site.rig.take_requests().size() < 8);
  const bool is_refusal = std::exchange(site.failure, std::nullopt).value_or(Outcome()).code == 403;
  site.rig.run(31s);
  CHECK(site.phase() == (is_refusal ? "Failed" : "Running"));
}

TEST_CASE("Only records that are marked hold an inlined Secret's values, and none those of a live one") {
  Guarded site;
  site.hold("{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {word: swordfish}}");
  site.start();
  const Key secret("Secret/team/key");
  CHECK(site.cluster.get(secret)["data"]["word"] == base64_encode("swordfish"));
  site.cluster.patch(secret, Json().with_path("data.word", base64_encode("from the cluster")));
  site.edit("ada", yaml("metadata: {labels: {look: again}}"));
  site.conflicts_once = true;
  CHECK(site.run() == Paths{"create", "patch", "patch"});
  CHECK(site.cluster.get(secret)["data"]["word"] == base64_encode("swordfish"));

  for (const RecordType type :
       {RecordType::observation, RecordType::answer, RecordType::decision, RecordType::outcome, RecordType::message}) {
    for (const Fact& record : site.rig.records(type)) {
      const std::string text = record->body.dump();
      CHECK_THAT(text, !Contains(base64_encode("from the cluster")));
      if (!is_sensitive(*record)) CHECK_THAT(text, !Contains("swordfish") && !Contains(base64_encode("swordfish")));
    }
  }
}

TEST_CASE("What admission did not see is made only if all its authors may make it") {
  const std::string route = GENERATE("variable", "parent", "switched on");
  const std::string culprit = GENERATE("nobody", "ada", "bob");
  CAPTURE(route, culprit);
  Guarded site;
  site.authority.forbidden = {culprit + ": create configmaps"};
  if (route == "variable") {
    site.hold("{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{name}}'}}");
    site.edit("bob", yaml("spec: {template: {variables: {name: flags}}}"));
  } else {
    const Json base = Json()
                          .with("kind", "DevWorkspaceTemplate")
                          .with_path("spec.components", Json::array({component_with(flags_text, route == "parent")}));
    const Json annotations = Json().with(authors_annotation, noted_authors(base, {}, user("bob")));
    site.cluster.put(Key("DevWorkspaceTemplate/team/base"), base.with_path("metadata.annotations", annotations));
    Json parent = yaml("kubernetes: {name: base}");
    if (route != "parent")
      parent = parent.with("components", yaml("[{name: extra, kubernetes: {deployByDefault: true}}]"));
    site.edit("ada", Json().with_path("spec.template.parent", parent));
  }
  site.start();
  CHECK(site.phase() == (culprit == "nobody" ? "Running" : "Failed"));
  CHECK(site.cluster.get(site.flags).is_null() == (culprit != "nobody"));
  if (culprit != "nobody") CHECK_THAT(site.message(), Contains(culprit) && Contains("may not create configmaps"));
}

TEST_CASE("An SCC is granted only if admission vouches for it, and an imported one only if its author may use it") {
  const bool is_imported = GENERATE(false, true);
  const std::string obstacle = GENERATE("", "may not use", "not registered", "only on OpenShift");
  CAPTURE(is_imported, obstacle);
  Guarded site;
  if (obstacle != "only on OpenShift") site.rig.unserved.clear();
  if (obstacle == "not registered") site.cluster.remove(site.mutating);
  if (obstacle == "may not use")
    site.authority.forbidden = {R"(ada: use securitycontextconstraints.security.openshift.io "builds")"};
  const Json asking = yaml("attributes: {controller.devfile.io/scc: builds}");
  site.cluster.put(Key("DevWorkspaceTemplate/team/base"), Json().with("spec", asking));
  site.edit("ada",
            Json().with_path("spec.template", is_imported ? yaml("parent: {kubernetes: {name: base}}") : asking));
  site.start();
  // It is the hook that reviews one which the workspace spells out.
  const bool is_cleared = obstacle.empty() || (obstacle == "may not use" && !is_imported);
  CHECK(site.cluster.get(Key("RoleBinding/team/devworkspace-use-builds"))["subjects"].size() == (is_cleared ? 1 : 0));
  CHECK((site.phase() == "Failed") == !is_cleared);
  if (!is_cleared) CHECK_THAT(site.message(), Contains(obstacle));
}

TEST_CASE("A template that is edited later is held to the importer's rights") {
  Guarded site;
  const Key base("DevWorkspaceTemplate/team/base");
  site.authority.forbidden = {"ada: create secrets"};
  site.cluster.put(base, Json().with_path("spec.components", Json::array({component_with(flags_text)})));
  site.edit("ada", yaml("spec: {template: {parent: {kubernetes: {name: base}}}}"));
  std::string cause = "may not create secrets";
  SECTION("with its author known") {}
  SECTION("with no author") {
    site.cluster.patch(site.dev, yaml("metadata: {annotations: null}"));
    cause = "author is unknown";
  }
  SECTION("with an author that upstream's webhooks would have let anybody name") {
    const Json hook = site.cluster.get(site.mutating)["webhooks"].at(0);
    const Json upstream = hook.with_path("clientConfig.service.name", "devworkspace-webhookserver");
    site.cluster.patch(site.mutating, Json().with("webhooks", Json::array({upstream})));
    cause = "reckon's own webhooks";
  }
  site.start();
  const Json secret = component_with("{apiVersion: v1, kind: Secret, metadata: {name: key}}");
  site.cluster.patch(base, Json().with_path("spec.components", Json::array({secret})));
  site.run();
  CHECK_THAT(site.message(), Contains(cause));
  CHECK(!site.cluster.get(Key("Secret/team/key")));
}

}  // namespace reckon::devworkspace
