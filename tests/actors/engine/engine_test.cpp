// The engine's promises, shown with the real Workspaces system.
#include <algorithm>

#include "actors/workspace/system.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/workspace_samples.hpp"

namespace reckon {
namespace {

using Requests = std::vector<std::string>;

const Key kind("WorkspaceKind/lab");
const Key ada("Workspace/team/ada");
const Key bob("Workspace/team/bob");
const Key account("ServiceAccount/team/ws-ada");
const Key claim("PersistentVolumeClaim/team/home");
const Json with_claim = R"({"spec": {"podTemplate": {"volumes": {"home": "home"}}}})"_json;
const Json pause = R"({"spec": {"paused": true}})"_json;
const Requests nothing;

struct Rig : EngineRig {
  Rig() : EngineRig({&workspaces_system()}) {
    cluster.put(kind, samples::kind());
    cluster.put(ada, samples::workspace());
  }

  void settle() {
    run(10s);
    take_requests();
  }
  void start_and_settle() {
    start();
    settle();
  }
  void add_workspaces(int count) {
    for (int index = 0; index < count; ++index)
      cluster.put(Key("Workspace", "crowd", "w" + std::to_string(index)), samples::workspace());
  }
  bool is_protected() const { return !cluster.get(kind).get("metadata.finalizers").empty(); }
  bool was_ever_released() const {
    return std::any_of(cluster.history().begin(), cluster.history().end(), [](const FakeCluster::Change& change) {
      return change.before.get("metadata.finalizers").size() > change.after.get("metadata.finalizers").size();
    });
  }
};

TEST_CASE_METHOD(Rig, "every decision of a long story replays, and names what caused it") {
  echo_first = GENERATE(false, true);
  cluster.put(bob, samples::workspace(with_claim));
  start_and_settle();
  for (const Key& stateful_set : cluster.keys("StatefulSet")) samples::start_pod(cluster, stateful_set);
  cluster.put(claim, R"({"status": {"phase": "Bound"}})"_json);
  settle();
  CHECK(cluster.get(bob).get("status.state") == "Running");
  hold_answers = true;
  cluster.patch(ada, pause);
  run();
  crash();
  hold_answers = false;
  cluster.remove(bob);
  start_and_settle();
  CHECK(cluster.get(kind).get("status.workspaces") == 1);
  CHECK(decisions_that_replay_differently().empty());
  for (const Fact& decision : records(RecordType::decision)) {
    REQUIRE_FALSE(decision->causes.empty());
    CHECK(decision->causes.front() != Seq::none);
    CHECK(decision->causes.back() < decision->seq);
  }
}

TEST_CASE_METHOD(Rig, "while the journal is full no effect leaves, and all goes on when there is room") {
  start_and_settle();
  journal.failure = "no space";
  cluster.patch(ada, pause);
  run(1min);
  CHECK(take_requests() == nothing);
  CHECK(journal_failure == "no space");
  CHECK_FALSE(engine().vitals().journal_writable);
  journal.failure.reset();
  run(2s);
  CHECK_FALSE(journal_failure);
  CHECK(cluster.get(ada).get("status.state") == "Paused");
}

TEST_CASE_METHOD(Rig, "a full journal pushes back on the watches, and loses no event") {
  start_and_settle();
  const std::size_t known = engine().vitals().objects;
  journal.failure = "no space";
  cluster.put(claim, Json::object());
  run(1s);
  constexpr std::size_t many = 2500;
  for (std::size_t index = 1; index < many; ++index)
    cluster.put(Key(claim.kind(), "team", std::to_string(index)), Json::object());
  run(1s);
  CHECK(engine().vitals().objects < known + many);
  journal.failure.reset();
  run(2s);
  CHECK(engine().vitals().objects == known + many);
}

TEST_CASE_METHOD(Rig, "after a crash, an effect with no outcome is looked for before it is repeated") {
  const bool applied = GENERATE(false, true);
  (applied ? hold_answers : hold_requests) = true;
  start();
  crash();
  take_requests();
  hold_answers = hold_requests = false;
  start();
  const Requests requests = take_requests();
  const auto create = std::find(requests.begin(), requests.end(), "create " + account.text());
  CHECK((create == requests.end()) == applied);
  if (!applied) CHECK(std::find(requests.begin(), create, "read " + account.text()) != create);
  CHECK(cluster.keys("ServiceAccount").size() == 1);
  CHECK(cluster.keys("StatefulSet").size() == 1);
}

TEST_CASE_METHOD(Rig, "the echo of a write wakes nobody, before or after its answer") {
  start_and_settle();
  echo_first = GENERATE(false, true);
  const std::size_t before = decisions();
  cluster.patch(cluster.only("Service"), R"({"spec": {"type": "NodePort"}})"_json);
  run(10s);
  CHECK(take_requests().size() == 1);
  CHECK(decisions() == before + 2);  // On the edit, and on the outcome.
}

TEST_CASE_METHOD(Rig, "a watch that lags cannot undo the actor's own writes") {
  start_and_settle();
  held_sources = {"workspaces/statefulsets"};
  for (const bool paused : {true, false, true}) {
    cluster.patch(ada, pause.with_path("spec.paused", paused));
    settle();
  }
  const std::size_t before = decisions();
  held_sources.clear();
  run(10s);
  CHECK(decisions() == before);
}

TEST_CASE_METHOD(Rig, "a write whose target has changed since the decision is never sent") {
  start_and_settle();
  hold_turns = true;
  cluster.patch(cluster.only("Service"), R"({"spec": {"type": "NodePort"}})"_json);
  run();
  cluster.patch(cluster.only("Service"), R"({"spec": {"type": "ClusterIP"}})"_json);
  run();
  hold_turns = false;
  run(10s);
  CHECK(take_requests() == nothing);
}

TEST_CASE_METHOD(Rig, "a read that the watch has overtaken does not pass for a child that exists") {
  start_and_settle();
  const Json label = cluster.get(account).get("metadata.labels");
  hold_requests = true;
  cluster.patch(account, R"({"metadata": {"labels": null}})"_json);
  run();
  cluster.patch(account, Json().with_path("metadata.labels", label));
  hold_requests = false;
  hold_answers = true;
  run();
  cluster.remove(account);
  run();
  hold_answers = false;
  run(10s);
  CHECK(cluster.get(account));
}

TEST_CASE_METHOD(Rig, "nothing is written or listed at rest, after a restart, or with a lost journal") {
  start_and_settle();
  samples::start_pod(cluster, cluster.only("StatefulSet"));
  settle();
  const std::size_t before = decisions();
  run(24h);
  CHECK(decisions() == before);

  const std::size_t lists = records(RecordType::listed).size();
  const std::size_t observations = records(RecordType::observation).size();
  stop();
  start();
  run(1h);
  CHECK(records(RecordType::listed).size() == lists);
  CHECK(records(RecordType::observation).size() == observations);

  stop();
  journal = {};
  start();
  run(1h);
  CHECK(take_requests() == nothing);
}

TEST_CASE_METHOD(Rig, "a restart catches up with what happened meanwhile") {
  start_and_settle();
  GENERATE(false, true) ? crash() : stop();
  cluster.remove(cluster.only("Service"));
  cluster.patch(ada, pause);
  start_and_settle();
  CHECK(cluster.keys("Service").size() == 1);
  CHECK(cluster.get(ada).get("status.state") == "Paused");
}

TEST_CASE_METHOD(Rig, "a change that no decider reads is no event") {
  start_and_settle();
  samples::observe(cluster, cluster.only("StatefulSet"));
  settle();
  const std::size_t before = journal.records.size();
  cluster.patch(ada, R"({"metadata": {"annotations": {"note": "x"}}})"_json);
  cluster.patch(cluster.only("StatefulSet"), R"({"status": {"collisionCount": 1}})"_json);
  run(10s);
  CHECK(journal.records.size() == before);
  cluster.patch(ada, pause);
  run(10s);
  for (const Fact& outcome : records(RecordType::outcome)) CHECK(outcome->body["code"] != 409);
}

TEST_CASE_METHOD(Rig, "a claim wakes its users alone, and a kind's counts wake no Workspace") {
  cluster.put(bob, samples::workspace(with_claim));
  cluster.put(claim, R"({"status": {"phase": "Bound"}})"_json);
  start_and_settle();
  const std::size_t of_ada = decisions(ada);
  const std::size_t of_bob = decisions(bob);
  cluster.remove(claim);
  cluster.put(Key("PersistentVolumeClaim/team/unused"), Json::object());
  add_workspaces(3);
  settle();
  CHECK(cluster.get(kind).get("status.workspaces") == 5);
  CHECK(decisions(ada) == of_ada);
  CHECK(decisions(bob) == of_bob + 1);
  CHECK(decisions(Key("PersistentVolumeClaim/team/unused")) == 0);
}

TEST_CASE_METHOD(Rig, "a burst of users costs their kind a few writes") {
  start_and_settle();
  for (int count = 1; count <= 20; ++count) {
    add_workspaces(count);
    run(100ms);
  }
  run(10s);
  const Requests requests = take_requests();
  CHECK(std::count(requests.begin(), requests.end(), "patch-status " + kind.text()) <= 2);
  CHECK(cluster.get(kind).get("status.workspaces") == 21);
}

TEST_CASE_METHOD(Rig, "no actor decides before every source is listed, also after a restart") {
  if (GENERATE(false, true)) {
    start_and_settle();
    stop();
  }
  const std::size_t before = decisions();
  held_sources = {"workspaces/services"};
  start();
  run(1min);
  CHECK(decisions() == before);
  held_sources.clear();
  run();
  CHECK(decisions() > before);
}

TEST_CASE_METHOD(Rig, "a Workspace decides only once its kind and its claims have answered") {
  cluster.put(bob, samples::workspace(with_claim));
  start_and_settle();
  const Seq first = records(RecordType::decision, bob).at(0)->seq;
  CHECK(records(RecordType::message, kind).at(0)->seq < first);
  CHECK(records(RecordType::message, claim).at(0)->seq < first);
}

TEST_CASE_METHOD(Rig, "a finalizer is kept across a start, until the last user has gone") {
  start_and_settle();
  REQUIRE(is_protected());
  cluster.remove(kind);
  stop();
  if (GENERATE(false, true)) journal = {};
  start_and_settle();
  CHECK_FALSE(was_ever_released());
  cluster.remove(ada);
  settle();
  CHECK_FALSE(cluster.get(kind));
}

TEST_CASE_METHOD(Rig, "a finalizer is not released between the last user and one that has not declared yet") {
  start_and_settle();
  cluster.remove(kind);
  settle();
  cluster.put(bob, samples::workspace(with_claim));  // It must wait for its claim's answer.
  cluster.remove(ada);
  if (GENERATE(false, true)) relist("workspaces");
  settle();
  CHECK_FALSE(was_ever_released());
}

TEST_CASE_METHOD(Rig, "a finalizer is released once a newcomer turns out to use another kind") {
  start_and_settle();
  cluster.put(bob, samples::workspace(with_claim.with_path("spec.kind", "other")));
  cluster.remove(ada);
  settle();
  CHECK_FALSE(is_protected());
}

TEST_CASE_METHOD(Rig, "a Workspace outside our namespaces is left alone, but holds its kind") {
  options.namespaces = {"mine"};
  start_and_settle();
  CHECK(cluster.keys("StatefulSet").empty());
  CHECK(is_protected());
  cluster.remove(ada);
  settle();
  CHECK_FALSE(is_protected());
}

TEST_CASE_METHOD(Rig, "a relist journals only what differs") {
  add_workspaces(3);
  start_and_settle();
  const std::size_t observations = records(RecordType::observation).size();
  const std::size_t of_ada = decisions(ada);
  cluster.remove(Key("Workspace/crowd/w0"));
  cluster.patch(Key("Workspace/crowd/w1"), R"({"spec": {"displayName": "One"}})"_json);
  hold_requests = true;
  relist("workspaces");
  run(10s);
  CHECK(records(RecordType::observation).size() == observations + 1);
  CHECK(records(RecordType::deletion).size() == 1);
  CHECK(decisions(ada) == of_ada);
}

TEST_CASE_METHOD(Rig, "a standby journals its effects as withheld, and performs them when it leads") {
  lead(false);
  start();
  run(1min);
  CHECK(take_requests() == nothing);
  CHECK(records(RecordType::decision, ada).back()->note["withheld"] == true);
  lead(true);
  settle();
  CHECK(cluster.keys("StatefulSet").size() == 1);
  CHECK(decisions_that_replay_differently().empty());
}

TEST_CASE_METHOD(Rig, "a fresh change overtakes a backlog, which is bounded in what it has under way") {
  constexpr int crowd = 100;
  add_workspaces(crowd);
  hold_answers = true;
  start();
  CHECK(take_requests().size() < crowd / 2);
  cluster.put(bob, samples::workspace());
  run();
  CHECK(take_requests() == Requests{"create ServiceAccount/team/ws-bob"});
  hold_answers = false;
  settle();
  CHECK(cluster.keys("StatefulSet").size() == crowd + 2);
}

TEST_CASE_METHOD(Rig, "right after a start, a new Workspace waits neither for the crowd nor for its kind's turn") {
  constexpr std::size_t crowd = 100;
  add_workspaces(crowd);
  start_and_settle();
  stop();
  const Seq restarted = journal.last();
  cluster.put(bob, samples::workspace());
  start();
  settle();
  std::size_t ahead = 0;
  for (const Fact& decision : records(RecordType::decision)) {
    if (decision->object == bob) break;
    ahead += decision->seq > restarted ? 1 : 0;
  }
  CHECK(ahead < crowd / 2);
}

TEST_CASE("routine events overtake the backlog, and fresh ones overtake both") {
  Agenda agenda;
  agenda.add(ActorId{0}, Urgency::backlog);
  agenda.add(ActorId{1}, Urgency::routine);
  agenda.add(ActorId{2}, Urgency::fresh);
  CHECK(agenda.take(Urgency::backlog) == ActorId{2});
  CHECK(agenda.take(Urgency::fresh) == std::nullopt);
  CHECK(agenda.take(Urgency::backlog) == ActorId{1});
  CHECK(agenda.take(Urgency::routine) == std::nullopt);
  CHECK(agenda.take(Urgency::backlog) == ActorId{0});
}

TEST_CASE("the backlog gets every fourth turn however much is fresh") {
  Agenda agenda;
  for (std::uint32_t id = 0; id < 10; ++id) agenda.add(ActorId{id}, id < 3 ? Urgency::backlog : Urgency::fresh);
  agenda.add(ActorId{1}, Urgency::fresh);
  agenda.add(ActorId{3}, Urgency::backlog);
  std::vector<std::uint32_t> order;
  while (const auto id = agenda.take(Urgency::fresh)) order.push_back(static_cast<std::uint32_t>(*id));
  CHECK(order == std::vector<std::uint32_t>{3, 4, 5, 0, 6, 7, 8, 2, 9, 1});
  CHECK(agenda.size() == 0);
}

TEST_CASE_METHOD(Rig, "a probe that takes long delays neither its own actor nor the others") {
  cluster.patch(kind, R"({"spec": {"podTemplate": {"activityProbe": {"jupyter": {"portId": "lab"}}}}})"_json);
  start_and_settle();
  samples::start_pod(cluster, cluster.only("StatefulSet"));
  settle();
  REQUIRE(engine().vitals().open_effects == 1);
  cluster.remove(account);
  cluster.put(bob, samples::workspace());
  settle();
  CHECK(cluster.keys("ServiceAccount").size() == 2);
  CHECK(engine().vitals().open_effects == 1);
  finish_probe({.reason = "Timeout", .result = Json::object({{"startedMs", unix_millis(loop.now())}})});
  settle();
  CHECK(cluster.get(ada).get("status.activity.lastProbe.result") == "Timeout");
}

TEST_CASE_METHOD(Rig, "when all is deleted, no actor, object or entry of the checkpoint is left") {
  echo_first = GENERATE(false, true);
  cluster.put(bob, samples::workspace(with_claim));
  cluster.put(Key("Workspace/team/odd"), samples::workspace(R"({"spec": {"kind": "none"}})"_json));
  start_and_settle();
  const bool while_down = GENERATE(false, true);
  if (while_down) stop();
  for (const char* doomed : {"WorkspaceKind", "Workspace", "ServiceAccount", "StatefulSet", "Service"}) {
    for (const Key& key : cluster.keys(doomed)) cluster.remove(key);
  }
  if (while_down) start();
  settle();
  const Vitals vitals = engine().vitals();
  CHECK(vitals.actors == 0);
  CHECK(vitals.objects == 0);
  CHECK(vitals.waiting_actors == 0);
  CHECK(engine().tally(kind).empty());
  for (const auto& entry : journal.checkpoint) CHECK(entry.first.substr(0, cursor_prefix.size()) == cursor_prefix);
}

TEST_CASE_METHOD(Rig, "draining starts no decision, and is quiet once the requests are answered") {
  hold_answers = true;
  start();
  engine().drain();
  CHECK_FALSE(engine().is_quiet());
  const std::size_t before = decisions();
  hold_answers = false;
  run(10s);
  CHECK(engine().is_quiet());
  CHECK(decisions() == before);
}

TEST_CASE_METHOD(Rig, "an event that comes again does not bring back an object that has gone") {
  start_and_settle();
  Feed& feed = *engine().feeds_of(workspaces_system()).front();
  const Sighting old = sight(feed.source(), ada, cluster.get(ada)).value_or(Sighting{});
  cluster.remove(ada);
  settle();
  const std::string cursor(feed.cursor());
  feed.changed(old);
  CHECK(feed.find(ada) == nullptr);
  CHECK(feed.cursor() == cursor);
}

}  // namespace
}  // namespace reckon
