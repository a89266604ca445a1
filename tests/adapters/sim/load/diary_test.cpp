#include "adapters/sim/load/capture/diary.hpp"

#include "actors/common/decision.hpp"
#include "events/effect.hpp"
#include "tests/support/catch.hpp"

namespace reckon::load {
namespace {

const Key ada("Workspace/team/ada");

// Writes a journal's records, one a second.
struct Journalist {
  explicit Journalist(bool is_whole = true) : diary(is_whole) {}

  void add(RecordType type, const Key& key, const std::string& topic, const Json& body = {}) {
    diary.add({.time = time += 1s, .type = type, .object = key, .topic = topic, .body = body});
  }
  void see(std::string_view text, std::string_view uid = "one") {
    add(RecordType::observation, ada, "workspaces", parse_json(text).with_path("metadata.uid", uid));
  }
  void decide(const Effect& effect) {
    add(RecordType::decision, ada, "", Json().with_path("made.effects", Json::array({encode(effect)})));
  }
  std::vector<std::string> edits() const {
    std::vector<std::string> lines;
    for (const TimedEdit& timed : diary.edits) {
      constexpr const char* verbs[] = {" create ", " patch ", " remove "};
      lines.push_back(std::to_string(timed.at / 1s) + verbs[static_cast<int>(timed.edit.verb)] +
                      timed.edit.body.dump());
    }
    return lines;
  }

  Diary diary;
  Instant time;
};

using Lines = std::vector<std::string>;

TEST_CASE("a journal gives its users' edits with their times, and not the operator's") {
  Journalist journal;
  journal.add(RecordType::listed, {}, "workspaces");
  journal.see(R"({"spec": {"paused": false}})");
  journal.see(R"({"spec": {"paused": false}, "status": {"state": "Running"}})");
  journal.decide({.verb = Verb::patch, .target = ada, .body = parse_json(R"({"spec": {"paused": true}})")});
  journal.see(R"({"spec": {"paused": true}})");
  journal.see(R"({"spec": {"paused": false}})");
  journal.see(R"({"spec": {"paused": false}, "metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}})");
  journal.add(RecordType::deletion, ada, "workspaces");
  CHECK(journal.edits() ==
        Lines{R"(1 create {"spec":{"paused":false}})", R"(5 patch {"spec":{"paused":false}})", "6 remove null"});
  CHECK(journal.diary.edits[0].causes_write);
  CHECK_FALSE(journal.diary.edits[1].causes_write);
}

TEST_CASE("what the first list shows is the population, and a new uid is a new object") {
  Journalist journal;
  journal.see(R"({"spec": {"kind": "a"}})");
  journal.add(RecordType::listed, {}, "workspaces");
  journal.time -= 1h;
  journal.see(R"({"spec": {"kind": "b"}})", "two");
  CHECK(journal.diary.lives.at(ada).initial.get("spec.kind") == "a");
  CHECK(journal.edits() == Lines{"1 remove null", R"(1 create {"spec":{"kind":"b"}})"});
}

TEST_CASE("a part of a journal tells the earlier state from a status, and a kind from its answer") {
  Journalist journal(false);
  journal.see(R"({"spec": {"paused": false}, "status": {"state": "Paused"}})");
  const Key kind("WorkspaceKind/lab");
  journal.add(RecordType::message, kind, answer_topic(kind), parse_json(R"({"podTemplate": {"ports": [1]}})"));
  CHECK(journal.diary.lives.at(ada).initial.get("spec.paused") == true);
  CHECK(journal.edits() == Lines{R"(0 patch {"spec":{"paused":false}})"});
  CHECK(journal.diary.lives.at(kind).initial.get("spec.podTemplate.ports").size() == 1);
}

TEST_CASE("a claim that the operator makes is no edit") {
  Journalist journal;
  const Key claim("PersistentVolumeClaim/team/shared");
  journal.decide({.verb = Verb::create, .target = claim});
  journal.add(RecordType::observation, claim, "claims", parse_json(R"({"status": {"phase": "Pending"}})"));
  CHECK(journal.edits().empty());
  CHECK_FALSE(journal.diary.lives.at(claim).initial);
}

TEST_CASE("a replayed object makes the operator probe no recorded address") {
  const Json object = parse_json(R"({"spec": {"activityRules": [1], "podTemplate": {"activityProbe": {"jupyter": {}}},
      "template": {"components": [{"container": {"endpoints": [{"name": "ide", "attributes": {"type": "main"}}]}}]}}})");
  Journalist journal;
  journal.decide({});
  journal.add(RecordType::observation, Key("WorkspaceKind/lab"), "workspaces/kinds", object);
  journal.add(RecordType::observation, Key("DevWorkspace/team/ada"), "devworkspaces", object);
  REQUIRE(journal.edits().size() == 2);
  CHECK_THAT(journal.edits()[0], !Contains("activity"));
  CHECK_THAT(journal.edits()[1], Contains("ide") && !Contains("main"));
}

}  // namespace
}  // namespace reckon::load
