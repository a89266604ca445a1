#include "adapters/sim/load/capture/diary.hpp"

#include "actors/common/decision.hpp"
#include "actors/download/download.hpp"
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

TEST_CASE("OpenShift's domain is there from the start, as recorded") {
  Journalist journal;
  const Key ingress("Ingress.config.openshift.io/cluster");
  journal.add(RecordType::observation, ingress, "devworkspace/cluster-domain",
              parse_json(R"({"spec": {"domain": "apps.invalid"}})"));
  CHECK(journal.diary.lives.at(ingress).initial.get("spec.domain") == "apps.invalid");
  CHECK(journal.edits().empty());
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

// Everything that needs an address, admission or a Secret is marked "outside", or has a name that the test knows.
Json needy_devfile() {
  const Json components = parse_json(R"([
      {"name": "a", "container": {"endpoints": [{"name": "ide", "attributes": {"type": "main"}}]}},
      {"name": "b", "kubernetes": {"deployByDefault": true, "uri": "https://outside.invalid/b"}},
      {"name": "c", "openshift": {"deployByDefault": true, "inlined": "outside"}}])");
  const Json attributes =
      parse_json(R"({"controller.devfile.io/scc": "outside", "controller.devfile.io/restore-workspace": true})");
  Items all = components.to_items();
  for (const char* reference : {R"({"uri": "https://ada:secret@outside.invalid/a"})", R"({"uri": "ftp://outside"})",
                                R"({"id": "outside", "registryUrl": "https://outside.invalid"})",
                                R"({"kubernetes": {"name": "kept"}, "uri": "https://outside.invalid"})"})
    all.push_back(Json::object({{"name", "p"}, {"plugin", parse_json(reference).with("components", components)}}));
  const Json devfile = Json::object({{"attributes", attributes}, {"components", all}});
  return devfile.with("parent", devfile.with("uri", "http://outside.invalid/parent"));
}

TEST_CASE("no devfile in a load names an address or needs admission, wherever it stands") {
  const Json devfile = needy_devfile();
  const Json workspace = parse_json(R"({"metadata": {"annotations": {"controller.devfile.io/restricted-access": "true",
      "reckon/authors": "outside"}}})");
  const Json config = parse_json(R"({"config": {
      "routing": {"proxyConfig": {"httpProxy": "outside"}, "tlsCertificateConfigmapRef": {"name": "outside"}},
      "workspace": {"backupCronJob": {"registry": {"path": "outside"}}, "cleanupCronJob": {"enable": true},
                    "serviceAccount": {"serviceAccountName": "ours", "disableCreation": true}}}})");
  const auto [kind, object] = GENERATE_COPY(table<std::string, Json>({
      {"DevWorkspace", workspace.with_path("spec.template", devfile)},
      {"DevWorkspace", workspace.with_path("spec.contributions", Json::array({devfile["parent"]}))},
      {"DevWorkspaceTemplate", Json().with("spec", devfile)},
      {"DevWorkspaceOperatorConfig", config.with_path("config.workspace.defaultTemplate", devfile)},
  }));
  const std::string content = role_for(kind)->content(object).dump();
  CHECK_THAT(content, !Contains("outside") && !Contains("main") && !Contains("true"));
  CHECK_THAT(content, Contains("ide") && Contains("kept") && Contains(R"("name":"c")"));
}

TEST_CASE("a workspace needs the templates that it imports, and each recorded download is one") {
  Journalist journal;
  const auto download = [&](std::string_view url, std::string_view told) {
    const Key key = devworkspace::download_key(url, {});
    journal.add(RecordType::message, key, "downloaded:" + key.text(), parse_json(told));
  };
  download("https://a.invalid/devfiles/go", R"({"failures": 1})");
  download("https://a.invalid/devfiles/go", R"({"devfile": {"parent": {"uri": "https://b.invalid/x y"}}})");
  download("https://b.invalid/x%20y", R"({"devfile": {"variables": {"v": "1"}}})");
  download("https://b.invalid/x%20y", R"({"devfile": {"variables": {"v": "2"}}})");
  const Key editor("DevWorkspaceTemplate/editors/code");
  journal.add(RecordType::observation, editor, "devworkspaces/templates",
              parse_json(R"({"spec": {"parent": {"kubernetes": {"name": "missing"}}}})"));
  journal.add(RecordType::observation, Key("DevWorkspaceOperatorConfig/system/devworkspace-operator-config"),
              "devworkspace/configs", parse_json(R"({"config": {"workspace": {"defaultTemplate": {"components": [
                  {"name": "go", "plugin": {"id": "go", "registryUrl": "https://a.invalid/"}}]}}}})"));
  const std::map<Key, Diary::Life>& lives = journal.diary.lives;
  const Surroundings surroundings{parse_json(R"({"devworkspace-config-namespace": "system"})"), [&](const Key& key) {
                                    return lives.contains(key) ? lives.at(key).role->content(lives.at(key).initial)
                                                               : Json();
                                  }};

  const std::vector<Key> needs =
      role_for("DevWorkspace")
          ->subject->needs(
              Key("DevWorkspace/team/ada"),
              parse_json(R"({"spec": {"contributions": [{"kubernetes": {"name": "code", "namespace": "editors"}}]}})"),
              surroundings);
  REQUIRE(needs.size() == 4);
  CHECK_FALSE(lives.at(needs[0]).is_outdated);
  CHECK(needs[1] == editor);
  CHECK(surroundings.content(needs[2]).get("spec.variables.v") == "1");
  CHECK(lives.at(needs[2]).is_outdated);
  CHECK(needs[3] == Key("DevWorkspaceTemplate/team/missing"));
  CHECK(journal.edits().empty());
}

}  // namespace
}  // namespace reckon::load
