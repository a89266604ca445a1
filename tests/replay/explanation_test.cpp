#include "replay/explanation.hpp"

#include "replay/statistics.hpp"
#include "replay/transition.hpp"
#include "tests/replay/notebook_site.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

using Lines = std::vector<std::string>;

const Json pause = R"({"spec": {"paused": true}})"_json;

struct Site : NotebookSite {
  Explanation why(const Key& object, const std::string& field = {}) {
    return explain(history(), {.object = object, .field = field});
  }

  // With the StatefulSet's derived name as "STS".
  std::string plain(std::string text) const {
    for (std::size_t at = 0; (at = text.find(stateful_set.name())) != std::string::npos;)
      text.replace(at, stateful_set.name().size(), "STS");
    return text;
  }

  Lines lines_of(const std::vector<Step>& steps) const {
    Lines lines;
    for (const Step& step : steps) {
      if (step.kind != Step::Kind::decision) lines.push_back(plain(step.text));
    }
    return lines;
  }

  Statistics statistics() {
    const History& all = history();
    Census census(all);
    all.scan({}, [&](const Fact& record) {
      census.add(*record);
      return true;
    });
    return std::move(census).finish(10);
  }

  void refuse_patches() {
    cluster.refuse = [](const Effect& effect) {
      return effect.verb == Verb::patch ? std::optional(Outcome{.code = 403, .reason = "Forbidden", .message = "no"})
                                        : std::nullopt;
    };
  }
};

TEST_CASE_METHOD(Site, "a replaced pod is traced through our write to the edit of its kind") {
  echo_first = GENERATE(false, true);
  set_image("lab:4");
  start_pod();
  if (GENERATE(false, true)) {
    stop();
    start();
  }
  run(1min);
  const Explanation told = why(GENERATE(false, true) ? ada : pod);
  CHECK(told.owner == ada);
  CHECK(told.headline == "The pod of Workspace ada was replaced");
  CHECK(told.cause ==
        "kubectl-edit changed WorkspaceKind lab (spec.podTemplate.options.imageConfig.values[new].spec.image)");
  REQUIRE(lines_of(told.chain) ==
          Lines{"kubectl-edit changed WorkspaceKind lab", "reckon told the users of WorkspaceKind lab of the change",
                "reckon updated StatefulSet STS", "Kubernetes stopped Pod STS-0", "Pod STS-0 was created"});
  CHECK(told.chain[3].changes == Changes{{"spec.template.spec.containers[main].image", "lab:3", "lab:4"}});
  CHECK(told.chain[3].outcome == "200 OK");
  CHECK(told.standing.state == "Running");
  CHECK_FALSE(told.standing.waiting);
  CHECK(told.gap.empty());
}

TEST_CASE_METHOD(Site, "a pod that somebody deletes is not put down to an earlier edit") {
  set_image("lab:4");
  start_pod();
  run(1min);
  const Seq before = journal.last();
  start_pod();
  const Explanation told = why(ada);
  CHECK(lines_of(told.chain) == Lines{"somebody deleted Pod STS-0", "Pod STS-0 was created"});
  CHECK(explain(history(), {ada, before}).chain.front().manager == "kubectl-edit");
}

TEST_CASE_METHOD(Site, "a pod that came after the order to stop is not said to have been deleted by somebody") {
  edit(ada, pause, "dashboard");
  start_pod();
  cluster.remove(pod);
  const History& all = history();
  const Explanation told = explain_record(all, all.version_at(pod, all.reader().last()));
  CHECK(told.cause == "dashboard changed Workspace ada (spec.paused)");
}

TEST_CASE_METHOD(Site, "a child that goes after its owner is put down to the owner's deletion") {
  const Key service = cluster.only("Service");
  cluster.remove(ada);
  run(1s);
  if (cluster.get(service)) cluster.remove(service);
  const Lines lines = lines_of(why(service).chain);
  CHECK(lines.at(0) == "somebody deleted Workspace ada");
  CHECK(lines.back() == "Kubernetes deleted Service STS with its owner");
}

TEST_CASE_METHOD(Site, "a container's restart is told with its reason") {
  cluster.patch(pod, R"({"status": {"containerStatuses": [{"name": "main", "restartCount": 1,
      "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}}]}})"_json);
  const Explanation told = why(ada);
  CHECK(plain(told.headline) == "Container main of Pod STS-0 restarted: OOMKilled, exit code 137");
  CHECK(told.chain.size() == 1);
}

TEST_CASE_METHOD(Site, "a pod that never comes up is traced to the edit, and the wait is named") {
  set_image("lab:typo");
  samples::start_pod(cluster, stateful_set, R"({"phase": "Pending"})"_json);
  run(1s);
  const Instant failed = loop.now();
  cluster.patch(
      pod,
      R"({"status": {"containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]}})"_json);
  run(1h);
  const Explanation told = why(ada);
  CHECK(told.headline == "Workspace ada went from Pending to Error: Container main is in ImagePullBackOff");
  CHECK(told.chain.front().manager == "kubectl-edit");
  CHECK(told.standing.waiting);
  CHECK(told.standing.waits_for == Lines{"Container main is in ImagePullBackOff"});
  CHECK(told.standing.since.value_or(Instant()) - failed < 1s);
}

TEST_CASE_METHOD(Site, "a write that is refused for hours is told once, and counted") {
  refuse_patches();
  edit(ada, pause, "dashboard");
  run(3h);
  const Explanation told = why(ada);
  CHECK(told.cause == "dashboard changed Workspace ada (spec.paused)");
  REQUIRE(told.chain.size() < 8);
  CHECK(told.chain[2].failed);
  CHECK(told.chain[2].outcome == "403 Forbidden: no");
  CHECK_THAT(told.standing.waits_for.back(), Contains("reckon keeps trying"));
  CHECK(told.standing.next_look.has_value());
  const Statistics counts = statistics();
  REQUIRE(counts.refusals.size() == 1);
  CHECK(counts.refusals[0].target == stateful_set);
  CHECK(counts.refusals[0].count == counts.refused);
  CHECK(counts.loops.empty());
}

TEST_CASE_METHOD(Site, "a field's last change is found on the object or a child") {
  set_image("lab:4");
  start_pod();
  edit(ada, pause, "dashboard");
  const Explanation image = why(ada, "containers[main].image");
  CHECK(plain(image.headline) ==
        R"(StatefulSet STS changed spec.template.spec.containers[main].image: "lab:3" -> "lab:4")");
  CHECK(image.chain.front().manager == "kubectl-edit");
  CHECK(why(ada, "spec.replicas").chain.front().manager == "dashboard");
  CHECK(why(ada, "{.spec.paused}").chain.size() == 1);
  CHECK(why(ada, "spec.nothing").event == Seq::none);
}

TEST_CASE_METHOD(Site, "a child that was deleted leads to its owner, and to why it is back") {
  const Key service = cluster.only("Service");
  cluster.remove(service);
  const Explanation told = why(service);
  CHECK(told.owner == ada);
  CHECK(lines_of(told.chain) == Lines{"somebody deleted Service STS", "reckon created Service STS"});
  CHECK(why(ada).headline == "The pod of Workspace ada was started");
  CHECK(lines_of(why(ada).afterwards).back() == "reckon created Service STS");
}

TEST_CASE_METHOD(Site, "what a standby decided is said not to have been performed") {
  lead(false);
  edit(ada, pause, "dashboard");
  const Explanation told = why(ada);
  REQUIRE(lines_of(told.chain) ==
          Lines{"dashboard changed Workspace ada", "reckon would have updated StatefulSet STS"});
  CHECK(told.chain.back().withheld);
  CHECK_THAT(told.chain.back().outcome, Contains("not performed"));
  CHECK(statistics().withheld > 0);
}

TEST_CASE_METHOD(Site, "a changed setting is the cause of what it changes") {
  stop();
  options.settings = options.settings.with("use-istio", true).with("istio-gateway", "mesh/gate");
  start();
  run(1s);
  const Explanation told = why(cluster.only("VirtualService"));
  REQUIRE(told.chain.front().kind == Step::Kind::process);
  CHECK(told.chain.front().changes.back() == FieldChange{"settings.use-istio", false, true});
}

TEST_CASE_METHOD(Site, "an edit is found behind any amount of routine") {
  set_image("lab:4");
  const Key visitor("Workspace/team/visitor");
  for (int round = 0; round < 120; ++round) {
    cluster.put(visitor, samples::workspace(R"({"spec": {"podTemplate": {"options": {"imageConfig": "none"}}}})"_json));
    run(10s);
    cluster.remove(visitor);
    run(10s);
  }
  const Explanation told = why(kind);
  CHECK_THAT(told.headline, Catch::StartsWith("kubectl-edit changed WorkspaceKind lab"));
  CHECK_THAT(plain(told.afterwards.at(0).text), Contains("reckon updated StatefulSet team/STS"));
  CHECK(why(visitor).headline == "Workspace visitor was deleted");
  CHECK(statistics().loops.empty());
}

TEST_CASE_METHOD(Site, "what a kind's edit did to its users is not crowded out by later news of the kind") {
  set_image("lab:4");
  for (int round = 0; round < 12; ++round) {
    Items finalizers = cluster.get(kind).get("metadata.finalizers").to_items();
    finalizers.emplace_back("example.com/round-" + std::to_string(round));
    edit(kind, Json().with_path("metadata.finalizers", finalizers), "helm");
  }
  const Explanation told = why(kind);
  CHECK_THAT(told.headline, Catch::StartsWith("kubectl-edit changed WorkspaceKind lab"));
  CHECK_THAT(plain(told.afterwards.at(0).text), Contains("reckon updated StatefulSet team/STS"));
}

TEST_CASE_METHOD(Site, "a chain whose start retention has dropped says so") {
  set_image("lab:4");
  save();
  for (int round = 0; round < 4; ++round) {
    run(72h);
    on_disk.expire(loop.now());
    edit(ada, Json().with_path("spec.displayName", std::to_string(round)), "dashboard");
    save();
  }
  REQUIRE(number(history().reader().first()) > 1);
  CHECK(why(ada, "spec.displayName").gap.empty());
  CHECK_THAT(why(ada, "spec.replicas").gap, Contains("Retention has dropped"));
  start_pod();
  run(200h);
  on_disk.expire(loop.now() - 100h);
  cluster.patch(pod, R"({"status": {"podIP": "192.0.2.8"}})"_json);
  save();
  on_disk.expire(loop.now());
  CHECK_THAT(why(ada).gap, Contains("Retention has dropped"));
}

TEST_CASE_METHOD(Site, "a fight over a field is a write loop that names the rival, and a user's edits are none") {
  const bool fight = GENERATE(false, true);
  for (int round = 0; round < 12; ++round) {
    fight ? edit(stateful_set, R"({"spec": {"replicas": 3}})"_json, "autoscaler")
          : edit(ada, Json().with_path("spec.paused", round % 2 == 0), "dashboard");
    run(30s);
  }
  const Statistics counts = statistics();
  CHECK(counts.records == number(journal.last()));
  CHECK(counts.noisiest.at(0).object == ada);
  REQUIRE(counts.loops.size() == (fight ? 1 : 0));
  if (!fight) return;
  CHECK(counts.loops[0].target == stateful_set);
  CHECK(counts.loops[0].fields == Lines{"spec.replicas"});
  CHECK(counts.loops[0].rivals == Lines{"autoscaler"});
  CHECK(counts.loops[0].writes == 12);
}

TEST_CASE_METHOD(Site, "any record can be explained") {
  echo_first = true;
  set_image("lab:4");
  start_pod();
  cluster.remove(ada);
  const History& all = history();
  all.scan({}, [&](const Fact& record) {
    const Explanation told = explain_record(all, record);
    CAPTURE(number(record->seq));
    CHECK_FALSE(told.headline.empty());
    REQUIRE_FALSE(told.chain.empty());
    CHECK(told.chain.front().seq <= record->seq);
    return true;
  });
}

TEST_CASE("the author of a change is the manager whose entry fits it") {
  struct Row {
    Transition::Type type;
    const char* before;
    const char* after;
    const char* manager;
  };
  using Type = Transition::Type;
  const char* const status_write = R"({"manager": "reckon", "subresource": "status", "time": "1970-01-01T00:01:40Z",
                                       "others": [{"manager": "kubectl", "time": "1970-01-01T00:01:40Z"}]})";
  const char* const old_edit = R"({"manager": "helm", "time": "1970-01-01T00:00:10Z"})";
  const Row row = GENERATE_COPY(
      Row{Type::edited, old_edit, status_write, "kubectl"}, Row{Type::progressed, old_edit, status_write, "reckon"},
      Row{Type::edited, old_edit, old_edit, ""},  // It only removed a field.
      Row{Type::terminating, old_edit, status_write, ""},
      Row{Type::edited, old_edit,
          R"({"manager": "b", "time": "1970-01-01T00:01:40Z", "others": [{"manager": "a", "time": "1970-01-01T00:01:40Z"}]})",
          "a or b"});
  const auto seen = [](const char* writer) {
    return std::make_shared<const Record>(
        Record{.time = Instant(100s), .note = Json().with("writer", parse_json(writer))});
  };
  CHECK(author_of({row.type, seen(row.after), seen(row.before)}).manager == row.manager);
}

}  // namespace
}  // namespace reckon
