// Shadows of the real deciders, and the plans that their journals give.
#include "replay/takeover.hpp"

#include "actors/engine/shadow.hpp"
#include "actors/tensorboard/system.hpp"
#include "actors/workspace/system.hpp"
#include "tests/actors/tensorboard/samples.hpp"
#include "tests/store/toy_journal.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/workspace_samples.hpp"

namespace reckon {
namespace {

using Lines = std::vector<std::string>;

const Key ada("Workspace/team/ada");

Lines lines_of(const std::vector<PlannedWrite>& writes) {
  Lines lines;
  for (const PlannedWrite& write : writes) {
    lines.push_back(std::string(action_of(write)) + " " + std::string(write.target.kind()) +
                    (write.later ? " later" : "") + (write.impact.restarts ? " restarts" : ""));
  }
  return lines;
}

struct Site : EngineRig {
  Site() : EngineRig({&workspaces_system(), &tensorboard_system()}) {
    cluster.put(Key("WorkspaceKind/lab"), samples::kind());
  }

  void start_as(bool shadow) {
    options.settings = options.settings.with(dry_run_setting, shadow ? Json(true) : Json());
    take_requests();
    start();
    run(1min);
  }

  // A real run stands in for the other controller.
  void inherit_running_workspace() {
    cluster.put(ada, samples::workspace());
    start_as(false);
    samples::start_pod(cluster, cluster.only("StatefulSet"));
    run(1min);
    stop();
  }

  Takeover plan(const TakeoverScope& scope = {}) {
    engine().flush();
    const ToyDirectory directory;
    Journal copy = directory.open();
    must_commit(copy, {.records = journal.records}, true);
    const JournalReader reader = JournalReader::open(directory.path());
    return plan_takeover(History(reader), scope, [](std::uint64_t, std::uint64_t) {});
  }

  void check_only_reads_and_rests() {
    for (const std::string& request : take_requests()) CHECK_THAT(request, Catch::StartsWith("read "));
    CHECK(notices.empty());
    const std::size_t before = decisions();
    run(1h);
    CHECK(decisions() == before);
    CHECK(decisions_that_replay_differently().empty());
  }
};

}  // namespace

TEST_CASE_METHOD(Site, "a shadow plans all children of a new Workspace, which a real run on its journal then makes") {
  cluster.put(ada, samples::workspace());
  start_as(true);
  check_only_reads_and_rests();
  const Takeover planned = plan();
  CHECK(planned.role == Takeover::Role::shadow);
  REQUIRE(lines_of(planned.workloads) == Lines{"create StatefulSet later", "create Service later"});
  CHECK(lines_of(planned.others) == Lines{"create ServiceAccount", "change WorkspaceKind"});
  CHECK(planned.unfinished.at(0).object == ada);
  CHECK(plan({.ns = "other"}).objects == 0);
  CHECK(lines_of(plan({.owner = ada}).others) == Lines{"create ServiceAccount"});

  stop();
  start_as(false);
  for (const PlannedWrite& write : planned.workloads) CHECK(cluster.only(write.target.kind()) == write.target);
  CHECK(plan().role == Takeover::Role::leader);
}

TEST_CASE_METHOD(Site, "a shadow reads before it plans a create, and so finds a name that is taken") {
  cluster.put(ada, samples::workspace());
  start_as(true);
  const Key account = plan().others.at(0).target;
  stop();
  cluster.put(account, Json::object());
  start_as(true);
  const Takeover planned = plan({.owner = ada});
  CHECK(planned.workloads.empty());
  CHECK(planned.others.empty());
  CHECK(planned.statuses.at("Workspace") == 1);
  CHECK(take_requests().size() < 20);
}

TEST_CASE_METHOD(Site, "a plan has no workload change at rest, and names the pod that an edit would restart") {
  inherit_running_workspace();
  start_as(true);
  CHECK(plan().workloads.empty());
  CHECK(plan().unfinished.empty());

  cluster.patch(ada, Json().with_path("spec.podTemplate.options.imageConfig", "old"));
  cluster.patch(Key("WorkspaceKind/lab"), Json().with_path("spec.podTemplate.podMetadata.labels.tier", "gold"));
  run(1min);
  const Takeover planned = plan();
  REQUIRE(lines_of(planned.workloads) == Lines{"change StatefulSet restarts"});
  CHECK(planned.workloads[0].impact.pods == cluster.keys("Pod"));
  CHECK(changes_to("tier", planned.workloads[0].impact.changes).size() == 1);
  CHECK(to_json(planned)["workloads"].at(0)["owner"] == ada.text());
  check_only_reads_and_rests();
}

TEST_CASE_METHOD(Site, "an activity probe that is due is told apart from all else that leaves a plan unfinished") {
  inherit_running_workspace();
  cluster.patch(Key("WorkspaceKind/lab"), Json().with_path("spec.podTemplate.activityProbe.podExec.script", "true"));
  start_as(true);
  const auto only_activity = [&] { return to_json(plan())["unfinished"].find("object", ada.text())["onlyActivity"]; };
  CHECK(only_activity() == true);
  cluster.remove(cluster.only("Service"));
  run(1min);
  CHECK(only_activity() == false);
}

TEST_CASE_METHOD(Site, "a shadow does not remember what a child was, since a take-over would not") {
  inherit_running_workspace();
  start_as(true);
  cluster.remove(cluster.only("Service"));
  run(1min);
  CHECK(lines_of(plan().workloads) == Lines{"create Service"});
  const std::vector<Fact> made = records(RecordType::decision, ada);
  CHECK(made.at(made.size() - 2)->body.get("saw.memo").empty());
  check_only_reads_and_rests();
}

TEST_CASE_METHOD(Site, "a plan shows the logspath edit that Kubeflow's Tensorboard controller has ignored") {
  using namespace tensorboard::samples;
  cluster.put(claim, R"({"status": {"phase": "Bound"}})"_json);
  cluster.put(board, with_logs("pvc://logs/one"));
  start_as(false);
  stop();
  cluster.patch(deployment, with_ready(1));
  cluster.patch(deployment, R"({"metadata": {"annotations": null, "managedFields": [{"manager": "manager",
      "fieldsV1": {"f:metadata": {"f:ownerReferences": {}}, "f:spec": {}}}]}})"_json);
  cluster.patch(board, with_logs("pvc://logs/two"));
  start_as(true);
  const Takeover planned = plan();
  REQUIRE(lines_of(planned.workloads) == Lines{"change Deployment restarts"});
  CHECK(changes_to("subPath", planned.workloads[0].impact.changes).at(0).after == "two");
  check_only_reads_and_rests();
}

TEST_CASE("defaults that the server would put back are no change") {
  const Json before = R"({"spec": {"template": {"spec": {"dnsPolicy": "ClusterFirst", "priorityClassName": "high",
      "containers": [{"name": "main", "terminationMessagePolicy": "File"}]}}}})"_json;
  const Json after = R"({"spec": {"template": {"spec": {"containers": [{"name": "main"}]}}}})"_json;
  CHECK(impact_between({}, Key("StatefulSet/team/ada"), before, after).changes ==
        Changes{{"spec.template.spec.priorityClassName", "high", {}}});
}

TEST_CASE_METHOD(Site, "a standby's journal gives a plan too") {
  cluster.put(ada, samples::workspace());
  lead(false);
  start_as(false);
  CHECK(plan().role == Takeover::Role::standby);
  CHECK_FALSE(plan().unfinished.empty());
}

}  // namespace reckon
