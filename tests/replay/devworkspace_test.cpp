// Plans, explanations and owners in the DevWorkspace system, whose actors wait for each other.
#include "actors/devworkspace/system.hpp"
#include "actors/devworkspace_admission/authors.hpp"
#include "actors/engine/shadow.hpp"
#include "actors/operator_config/settings.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "replay/excerpt.hpp"
#include "replay/explanation.hpp"
#include "replay/naming.hpp"
#include "replay/takeover.hpp"
#include "replay/transition.hpp"
#include "tests/actors/devworkspace_admission/authority.hpp"
#include "tests/store/toy_journal.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"

namespace reckon::devworkspace {
namespace {

using Catch::Contains;
using Lines = std::vector<std::string>;

const Key ada("DevWorkspace/team/ada");
const Key deployment("Deployment/team/ada");
const Key base("DevWorkspaceTemplate/editors/base");
const Key config("DevWorkspaceOperatorConfig/operator/devworkspace-operator-config");
constexpr std::string_view flags = "{apiVersion: v1, kind: ConfigMap, metadata: {name: flags}, data: {x: z}}";

Json tools(std::string_view image) { return Json::object({{"name", "tools"}}).with_path("container.image", image); }
Json having(const Items& components) { return Json().with_path("spec.template.components", components); }
Json by_url() { return Json().with_path("spec.template.parent.uri", "https://registry.test/editor"); }
Json by_template() { return yaml("spec: {template: {parent: {kubernetes: {name: base, namespace: editors}}}}"); }

Lines lines_of(const std::vector<PlannedWrite>& writes) {
  Lines lines;
  for (const PlannedWrite& write : writes)
    lines.push_back(write.target.text() + (write.later ? " later" : "") + (write.impact.restarts ? " restarts" : ""));
  return lines;
}

struct Site : EngineRig {
  Site() : EngineRig({&devworkspace_system()}) {
    options.settings = options.settings.with(config_namespace_setting, "operator");
    unserved = {"devworkspaceroutings/routes"};
    const Json hooks = yaml(R"({metadata: {creationTimestamp: '2026-01-01T00:00:00Z'}, webhooks: [{
        rules: [{apiGroups: ['*'], apiVersions: ['*'], resources: [devworkspaces, pods/exec], operations: ['*']}]}]})");
    cluster.put(Key("MutatingWebhookConfiguration/controller.devfile.io"), hooks);
    cluster.put(Key("ValidatingWebhookConfiguration/controller.devfile.io"), hooks);
    cluster.put(Key("Namespace/team"), Json::object());
    cluster.put(config, yaml("config: {routing: {clusterHostSuffix: apps.test}}"));
    cluster.refuse = [this](const Effect& effect) { return serve(effect); };
  }

  std::optional<Outcome> serve(Effect effect) {
    if (is_inquiry(effect)) return Outcome{.code = 200, .result = authority.inquire(effect)};
    if (!is_unwatched(effect)) return std::nullopt;
    effect.source = "plain";
    FakeCluster::Reply reply = cluster.apply(effect);
    reply.outcome.result = reply.object;
    return reply.outcome;
  }

  void add(const Json& change = Json::object(), const Key& key = ada) {
    const Json plain = yaml(R"({spec: {started: true, template: {attributes: {
        controller.devfile.io/storage-type: ephemeral}}}, metadata: {creationTimestamp: '2026-01-01T00:00:01Z',
        labels: {controller.devfile.io/creator: ada-uid}}})");
    const Json object = apply_merge_patch(apply_merge_patch(plain, having({tools("tools:1")})), change);
    const Json authors = Json().with(authors_annotation, noted_authors(object, {}, user("ada")));
    cluster.put(key, object.with_path("metadata.annotations", authors).with_path("status.devworkspaceId", key.name()));
  }

  void publish(const Json& component) {
    const Json open = yaml("metadata: {annotations: {controller.devfile.io/allow-import-from: '*'}}");
    const Json object = open.with_path("spec.components", Json::array({component}));
    cluster.put(base, object);
  }

  // Downloads succeed, and each Deployment comes to have the pods that it asks for.
  void settle() {
    for (int second = 0; second < 10; ++second) {
      run(1s);
      for (const std::string& request : take_requests()) {
        if (!request.starts_with("fetch Download")) continue;
        finish_probe({.code = 200, .result = Json().with("output", "{schemaVersion: 2.2.0, metadata: {name: BODY}}")});
      }
      for (const Key& key : cluster.keys("Deployment")) {
        const Json replicas = cluster.get(key).get("spec.replicas");
        const Json status = Json::object({{"observedGeneration", object_generation(cluster.get(key))},
                                          {"replicas", replicas},
                                          {"updatedReplicas", replicas},
                                          {"readyReplicas", replicas}});
        cluster.patch(key, Json().with("status", status));
      }
    }
  }

  void start_workspace(const Json& change = Json::object()) {
    start();
    run(1s);
    add(change);
    settle();
    REQUIRE(cluster.get(ada).get("status.phase") == "Running");
  }

  // A real run stands in for the other controller.
  void inherit(const Json& change = Json::object()) {
    start_workspace(change);
    run(1h);
    stop();
  }

  void start_afresh(bool shadow) {
    journal = {};
    options.settings = options.settings.with(dry_run_setting, shadow ? Json(true) : Json());
    take_requests();
    start();
    run(1min);
  }

  const History& history() {
    engine().flush();
    history_.reset();
    reader_.reset();
    directory_.emplace();
    Journal copy = directory_->open();
    must_commit(copy, {.records = journal.records}, true);
    return history_.emplace(reader_.emplace(JournalReader::open(directory_->path())));
  }

  Takeover plan(const TakeoverScope& scope = {}) {
    return plan_takeover(history(), scope, [](std::uint64_t, std::uint64_t) {});
  }

  Explanation why(const Key& object = ada) { return explain(history(), {.object = object}); }

  Authority authority;

 private:
  std::optional<ToyDirectory> directory_;
  std::optional<JournalReader> reader_;
  std::optional<History> history_;
};

TEST_CASE_METHOD(Site, "a plan names the restart that follows the patch of a ConfigMap") {
  inherit();
  cluster.patch(ada, having({tools("tools:2")}));
  start_afresh(true);
  const Takeover planned = plan();
  CHECK(lines_of(planned.others) == Lines{"ConfigMap/team/ada-metadata"});
  REQUIRE(lines_of(planned.workloads) == Lines{"Deployment/team/ada later restarts"});
  CHECK(changes_to("image", planned.workloads[0].impact.changes).at(0).after == "tools:2");

  stop();
  start_afresh(false);
  CHECK(cluster.get(deployment).get("spec.template.spec.containers").at(0)["image"] == "tools:2");
}

TEST_CASE_METHOD(Site, "a take-over that only rewrites what upstream worded otherwise has a clean plan") {
  inherit();
  const Json unstamped = yaml("metadata: {annotations: null}");
  cluster.patch(deployment, unstamped);
  cluster.patch(Key("ConfigMap/team/ada-metadata"), unstamped.with("data", yaml("original.devworkspace.yaml: old")));
  if (GENERATE(false, true)) cluster.patch(cluster.only("Role"), unstamped.with("rules", Json::array({})));
  const Json before = cluster.get(deployment);
  start_afresh(true);
  const Takeover planned = plan();
  CHECK_THAT(to_json(planned)["others"].dump(), Contains("ada-metadata"));
  CHECK(planned.workloads.empty());
  CHECK(to_json(planned)["unfinished"].dump() == "[]");

  stop();
  start_afresh(false);
  CHECK(cluster.get(deployment) == before);
}

TEST_CASE_METHOD(Site, "a plan follows a workspace that waits for a shared actor's write") {
  inherit();
  cluster.patch(cluster.only("RoleBinding"), yaml("subjects: []"));
  cluster.patch(config, yaml("config: {workspace: {imagePullPolicy: Never}}"));
  start_afresh(true);
  CHECK(lines_of(plan({.owner = ada}).workloads) == Lines{"Deployment/team/ada later restarts"});
}

TEST_CASE_METHOD(Site, "a plan follows a workspace that would fail to the end of its pod") {
  inherit();
  cluster.patch(ada, having({tools("tools:1"), tools("tools:1")}));
  start_afresh(true);
  CHECK(lines_of(plan().workloads) == Lines{"Deployment/team/ada later restarts"});
}

TEST_CASE_METHOD(Site, "a workspace that waits for a download is unfinished, until it needs none") {
  inherit(by_url());
  cluster.patch(ada, having({tools("tools:2")}));
  start_afresh(true);
  for (const TakeoverScope& scope : {TakeoverScope{}, {.ns = "team"}, {.owner = ada}}) {
    const Json unfinished = to_json(plan(scope))["unfinished"];
    CHECK(unfinished.find("object", ada.text()));
    for (const Json& one : unfinished.items()) {
      CHECK(one["why"] == "it depends on a download, which was not performed");
      CHECK(one["onlyActivity"] == false);
    }
  }
  cluster.patch(ada, yaml("spec: {template: {parent: null}}"));
  run(1min);
  CHECK(plan().unfinished.empty());
}

TEST_CASE_METHOD(Site, "a shadow asks for no access review, and leaves the workspace unfinished") {
  publish(component_with(flags));
  inherit(by_template());
  cluster.remove(Key("ConfigMap/team/flags"));
  authority.reviews = 0;
  start_afresh(true);
  run(GENERATE(0h, 1h));
  CHECK(authority.reviews == 0);
  CHECK(take_requests().size() < 60);
  const Takeover planned = plan();
  CHECK(planned.workloads.empty());
  REQUIRE(planned.unfinished.size() == 1);
  CHECK(planned.unfinished[0].object == ada);
  CHECK_THAT(planned.unfinished[0].why, Contains("access review"));
}

TEST_CASE_METHOD(Site, "a chain goes through a download to its own workspace, and quotes no body") {
  start();
  if (GENERATE(false, true)) add(by_url(), Key("DevWorkspace/team/neighbour"));
  run(1s);
  add(by_url());
  settle();
  const Explanation explanation = why();
  CHECK(explanation.cause == "DevWorkspace ada was created");
  const std::string all = to_json(explanation).dump();
  CHECK_THAT(all, Contains("a download of https://registry.test/editor ended") && !Contains("BODY"));
}

TEST_CASE_METHOD(Site, "a chain goes through the object of a component") {
  echo_first = GENERATE(false, true);
  start_workspace(having({tools("tools:1"), component_with(flags)}));
  CHECK(why().cause == "DevWorkspace ada was created");
  const History& all = history();
  const Key made("ConfigMap/team/flags");
  CHECK(write_behind(all, transition_of(all, all.version_at(made, JournalReader::newest))));
  CHECK(owner_of(all, made) == ada);
}

TEST_CASE_METHOD(Site, "a chain that ends next to a hidden decision says so") {
  start_workspace(having({tools("tools:1"), component_with("{apiVersion: v1, kind: Secret, metadata: {name: key}}")}));
  CHECK(owner_of(history(), deployment) == ada);
  CHECK_THAT(why().gap, Contains("hidden"));
}

TEST_CASE("a manager with two entries is named once") {
  const Json writer = yaml(R"({manager: reckon, subresource: status, time: '2026-01-01T00:00:00Z',
      others: [{manager: reckon, time: '2026-01-01T00:00:00Z'}]})");
  const Fact record =
      std::make_shared<const Record>(Record{.type = RecordType::observation, .note = Json().with("writer", writer)});
  CHECK(author_of({.type = Transition::Type::hidden, .record = record}).manager == "reckon");
}

TEST_CASE_METHOD(Site, "a template does not belong to its only importer") {
  publish(tools("editor:1").with("name", "editor"));
  start_workspace(by_template());
  publish(tools("editor:2").with("name", "editor"));
  settle();
  CHECK(owner_of(history(), base).empty());
  CHECK(owner_of(history(), deployment) == ada);
  CHECK(owner_of(history(), cluster.only("Role")).kind() == "DevWorkspaceAccess");
}

TEST_CASE_METHOD(Site, "a workspace's upkeep is part of its story, and no rival for its name") {
  cluster.patch(config, yaml("config: {workspace: {cleanupCronJob: {enable: true, schedule: '@hourly'}}}"));
  const Key bob("DevWorkspace/team/bob");
  const Key upkeep("DevWorkspaceUpkeep/team/bob");
  add(yaml("spec: {started: false}"), bob);
  add(yaml("spec: {started: false}"), ada);
  start();
  settle();
  const History& all = history();
  CHECK(find_object(all.reader(), {"bob"}) == bob);
  CHECK(find_object(all.reader(), {"devworkspaceupkeep/bob"}) == upkeep);

  std::set<Key> family;
  add_family(all, bob, Seq::none, family);
  CHECK(family.contains(upkeep));
  const Excerpt excerpt(all.reader(), {bob}, Seq::none, JournalReader::newest);
  CHECK(excerpt.positions().contains(records(RecordType::decision, upkeep).at(0)->seq));
  for (const Seq seq : excerpt.positions()) CHECK(all.get(seq)->object.name() != "ada");
}

}  // namespace
}  // namespace reckon::devworkspace
