// Captures and previews of a journal that the real engine wrote for two tenants.
#include "replay/export.hpp"

#include "actors/systems.hpp"
#include "actors/workspace/system.hpp"
#include "events/sensitivity.hpp"
#include "replay/explanation.hpp"
#include "store/capture_reader.hpp"
#include "tests/replay/toy_decider.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/workspace_samples.hpp"

namespace reckon {
namespace {

const Key ada("Workspace/team/ada");
const Key lab("WorkspaceKind/lab");

// Ada shares a kind with everyone, and a claim with her neighbour. An edit of the kind restarts them all.
JournalReader tenants_journal(const ToyDirectory& directory) {
  EngineRig rig({&workspaces_system()});
  const Json with_claim = R"({"spec": {"podTemplate": {"volumes": {"home": "shared"}}}})"_json;
  rig.cluster.put(lab, samples::kind());
  rig.cluster.put(Key("PersistentVolumeClaim/team/shared"), R"({"status": {"phase": "Bound"}})"_json);
  rig.start();
  rig.cluster.put(Key("Workspace/team/neighbour"), samples::workspace(with_claim));
  rig.cluster.put(Key("Workspace/elsewhere/stranger"), samples::workspace());
  rig.cluster.put(Key("Workspace/elsewhere/lost"), samples::workspace(R"({"spec": {"podTemplate":
      {"options": {"imageConfig": "private-image"}}}})"_json));
  rig.run(5s);
  rig.cluster.put(ada, samples::workspace(with_claim));
  const auto start_pods = [&] {
    rig.run(5s);
    for (const Key& stateful_set : rig.cluster.keys("StatefulSet")) samples::start_pod(rig.cluster, stateful_set);
    rig.run(20s);
  };
  start_pods();
  rig.cluster.patch(lab, R"({"spec": {"podTemplate": {"extraEnv": [{"name": "MODE", "value": "new"}]}}})"_json);
  start_pods();
  rig.stop();
  Journal journal = directory.open();
  must_commit(journal, {.records = rig.journal.records});
  return JournalReader::open(directory.path());
}

std::string exported(const JournalReader& source, const ExportRequest& request = {}) {
  std::string bytes;
  export_capture(source, request, [&](std::string_view more) { bytes += more; });
  return bytes;
}

JournalReader opened(std::string_view bytes) {
  return JournalReader(read_capture("capture", [&] { return std::exchange(bytes, {}); }));
}

ReplayVerdict preview(const JournalReader& source, const Json& settings) {
  return verify(source, find_actor_kind, {}, {.settings = settings, .systems = all_systems()});
}

// A later build, whose Workspaces get another image.
const ActorKind* upgraded_kind(std::string_view name) {
  static ActorKind upgraded = *find_actor_kind("Workspace");
  upgraded.decide = [](const View& view, Plan& plan) {
    View changed = view;
    for (Fact& fact : changed.facts) {
      std::string body = fact->body.dump();
      if (fact->object != lab || body.find("lab:3") == std::string::npos) continue;
      Record record = *fact;
      record.body = parse_json(body.replace(body.find("lab:3"), 5, "lab:4"));
      fact = std::make_shared<const Record>(std::move(record));
    }
    find_actor_kind("Workspace")->decide(changed, plan);
  };
  return name == upgraded.name ? &upgraded : find_actor_kind(name);
}

}  // namespace

TEST_CASE("any stretch of a journal exports, replays by itself, and exports again as the same bytes") {
  const ToyDirectory directory;
  const JournalReader journal = tenants_journal(directory);
  const Seq since = GENERATE(Seq{1}, Seq{90});
  const Seq until = previous(journal.last());
  const std::string bytes = exported(journal, {.since = since, .until = until});
  const JournalReader capture = opened(bytes);
  CHECK(std::pair(capture.first(), capture.last()) == std::pair(since, until));
  const ReplayVerdict verdict = verify(capture, find_actor_kind);
  CHECK(verdict.decisions > 0);
  CHECK(verdict.diverged + verdict.abridged + verdict.censored == 0);
  CHECK(exported(capture) == bytes);
  CHECK(verify(opened(bytes.substr(0, bytes.size() * 2 / 3)), find_actor_kind).diverged == 0);
}

TEST_CASE("a one-object capture tells the whole chain, and names no other tenant") {
  const ToyDirectory directory;
  const JournalReader journal = tenants_journal(directory);
  const std::string everything = exported(journal);
  const std::string bytes = exported(journal, {.objects = {ada}});
  for (const char* word : {"neighbour", "stranger", "elsewhere", "private-image"}) {
    CAPTURE(word);
    CHECK(everything.find(word) != std::string::npos);
    CHECK(bytes.find(word) == std::string::npos);
  }
  const JournalReader capture = opened(bytes);
  const ReplayVerdict verdict = verify(capture, find_actor_kind);
  CHECK(verdict.diverged == 0);
  CHECK(verify(capture, find_actor_kind, ada).decisions == verify(journal, find_actor_kind, ada).decisions);
  CHECK(verdict.abridged > 0);

  const auto chain = [](const JournalReader& source) {
    return to_json(explain(History(source), {ada, source.last(), "env"}))["chain"];
  };
  CHECK_THAT(chain(capture).dump(), Contains("extraEnv"));
  CHECK(chain(capture) == chain(journal));
}

TEST_CASE("sensitive records leave only on request, and replay neither hides that nor prints them") {
  const ToyDirectory directory;
  Journal journal = directory.open();
  const Json mark = marked_if(true, {});
  const Fact start = append_start(journal);
  const Fact toy = append(
      journal,
      {.type = RecordType::observation, .object = Key("Toy/b"), .body = R"({"spec": "hunter2"})"_json, .note = mark});
  Record decision = decide_toy(start, toy);
  decision.note = mark;
  append(journal, decision);
  const JournalReader source = JournalReader::open(directory.path());

  CHECK_THAT(exported(source), !Contains("hunter2"));
  CHECK_THAT(exported(source, {.objects = {toy->object}}), !Contains("hunter2"));
  const ReplayVerdict skipping = verify(opened(exported(source)), toy_kinds());
  CHECK(std::vector{skipping.decisions, skipping.censored} == std::vector<std::uint64_t>{0, 1});

  const JournalReader whole = opened(exported(source, {.include_sensitive = true}));
  const FindKind changed =
      toy_kinds([](const View& view, Plan& plan) { plan.because(view.object()["spec"].string()); });
  for (const bool shows : {false, true}) {
    const ReplayVerdict verdict = verify(whole, changed, {}, {.include_sensitive = shows});
    REQUIRE(verdict.diverged == 1);
    CHECK(verdict.first.value_or(Difference()).recorded.is_null() != shows);
    CHECK(verdict.fields.back().examples.at(0).change.after == (shows ? Json("hunter2") : Json()));
  }
}

TEST_CASE("an upgrade that changes the image is one field, and restarts the pods of settled Workspaces") {
  const ToyDirectory directory;
  const ReplayVerdict verdict = verify(tenants_journal(directory), upgraded_kind);
  const auto image = std::find_if(verdict.fields.begin(), verdict.fields.end(), [](const FieldDifference& difference) {
    return difference.kind == "StatefulSet" && difference.field == "spec.template.spec.containers[*].image";
  });
  REQUIRE(image != verdict.fields.end());
  CHECK(image->actors.size() == 3);
  CHECK(image->examples.at(0).change.after == "lab:4");
  REQUIRE(verdict.restarts.size() == 3);
  CHECK(verdict.restarts[1].actor == ada);
  CHECK(verdict.restarts[1].pods.size() == 1);
  CHECK(verdict.restarts[1].fields == std::vector<std::string>{"spec.template.spec.containers[main].image"});
}

TEST_CASE("a setting that adds a child restarts nothing, and the preview says what it had to assume") {
  const ToyDirectory directory;
  const JournalReader journal = tenants_journal(directory);
  CHECK(preview(journal, R"({"use-istio": false})"_json).diverged == 0);
  const ReplayVerdict verdict = preview(journal, R"({"use-istio": true})"_json);
  CHECK(std::any_of(verdict.fields.begin(), verdict.fields.end(), [](const FieldDifference& difference) {
    return difference.kind == "VirtualService" && difference.field == "(created)";
  }));
  CHECK(verdict.restarts.empty());
  REQUIRE(verdict.caveats.size() == 1);
  CHECK_THAT(*verdict.caveats.begin(), Contains("watch virtualservices"));
}

TEST_CASE("a setting reaches an actor through what another tells it") {
  const FindKind kinds = toy_kinds([](const View& view, Plan& plan) {
    view.facts.empty() ? plan.answer(view.setting("greeting")) : plan.because(view.facts[0]->body.string());
  });
  const ToyDirectory directory;
  Journal journal = directory.open();
  const auto decide = [&](const View& view) {
    const Json body = Json::object({{"saw", encode_saw(view)}, {"made", encode_made(step(*kinds("Toy"), view))}});
    return append(journal, {.type = RecordType::decision, .object = view.key, .body = body})->seq;
  };
  const Fact start = append_start(journal);
  const Key config("Toy/config");
  const Fact message = append(journal, {.type = RecordType::message,
                                        .object = config,
                                        .topic = answer_topic(config),
                                        .causes = {decide({.key = config, .start = start})},
                                        .body = "hello"});
  decide({.key = Key("Toy/user"), .start = start, .facts = {message}});
  const ReplayVerdict verdict =
      verify(JournalReader::open(directory.path()), kinds, Key("Toy/user"), {.settings = R"({"greeting": "hi"})"_json});
  CHECK(verdict.first.value_or(Difference()).replayed == "hi");
}

}  // namespace reckon
