#include "events/lookup.hpp"
#include "events/merge_patch.hpp"
#include "events/object.hpp"
#include "tests/actors/devworkspace/site.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

Json started(bool value) { return Json().with_path("spec.started", value); }
Json with_parent(const Json& parent) { return Json().with_path("spec.template.parent", parent); }

Json editor(std::string_view image) {
  const Json component = Json::object({{"name", "editor"}}).with_path("container.image", image);
  return Json::object({{"components", Json::array({component})}});
}

struct Importing : Site {
  const Key base = key("DevWorkspaceTemplate", "base");
  const Json by_template = with_parent(R"({"kubernetes": {"name": "base"}})"_json);
  const Json by_url = with_parent(R"({"uri": "https://registry.test/editor"})"_json);

  void publish(const Json& devfile) { cluster.put(base, Json::object({{"spec", devfile}})); }
  Json deployment(std::string_view name = "ada") const { return get(key("Deployment", name)); }
  Json image(std::string_view name = "ada") const {
    return deployment(name).get("spec.template.spec.containers").find("name", "editor")["image"];
  }

  // Lets time pass, and answers each download so. Returns how many there were.
  std::size_t answer(const Outcome& outcome, int seconds = 4) {
    std::size_t downloads = 0;
    for (int second = 0; second < seconds; ++second) {
      run(1s);
      for (std::size_t open = count("fetch Download"); open > 0; --open, ++downloads) rig.finish_probe(outcome);
    }
    return downloads;
  }
  std::size_t serve(const Json& devfile, int seconds = 4) {
    const std::string text = devfile.with("schemaVersion", "2.2.0").dump();
    return answer({.code = 200, .result = Json::object({{"output", text}})}, seconds);
  }

  void start_by_url(const Json& devfile = editor("v1")) {
    add("ada", by_url);
    rig.start();
    REQUIRE(serve(devfile) == 1);
    REQUIRE(phase("ada") == "Running");
  }
  void stop_and_start() {
    cluster.patch(workspace("ada"), started(false));
    run();
    cluster.patch(workspace("ada"), started(true));
  }
  void take_over() {
    rig.stop();
    cluster.patch(key("Deployment", "ada"), R"({"metadata": {"annotations": null}})"_json);
    rig.journal = {};
    rig.start();
  }
  void lose_journal() {
    rig.stop();
    rig.journal = {};
    rig.start();
  }
};

TEST_CASE_METHOD(Importing, "an edit to a template wakes only the started workspaces that import it") {
  publish(editor("v1"));
  add("ada", by_template);
  add("bob");
  add("eve", apply_merge_patch(by_template, started(false)));
  rig.start();
  run();
  const std::size_t others = rig.decisions(workspace("bob")) + rig.decisions(workspace("eve"));
  publish(editor("v2"));
  run();
  CHECK(image() == "v2");
  CHECK(rig.decisions(workspace("bob")) + rig.decisions(workspace("eve")) == others);
  CHECK(rig.decisions_that_replay_differently().empty());
}

TEST_CASE_METHOD(Importing, "under on-next-start a template's edit waits, and a new contribution does not") {
  rig.options.settings = rig.options.settings.with("restart-policy", "on-next-start");
  publish(editor("v1"));
  cluster.put(key("DevWorkspaceTemplate", "empty"), R"({"spec": {}})"_json);
  add("ada", by_template);
  rig.start();
  run();
  publish(editor("v2"));
  run();
  CHECK(image() == "v1");
  cluster.patch(workspace("ada"),
                R"({"spec": {"contributions": [{"name": "c", "kubernetes": {"name": "empty"}}]}})"_json);
  run();
  CHECK(image() == "v2");
}

TEST_CASE_METHOD(Importing, "a template that goes or breaks fails only the next start of a running workspace") {
  publish(editor("v1"));
  add("ada", by_template);
  rig.start();
  run();
  const Json before = deployment();
  SECTION("it goes") { cluster.remove(base); }
  SECTION("it goes, and so does the journal") {
    cluster.remove(base);
    lose_journal();
  }
  SECTION("it breaks") {
    publish(R"({"components": [{"name": "editor", "container": {"memoryLimit": "much"}}]})"_json);
  }
  run();
  CHECK(phase("ada") == "Running");
  CHECK(condition("ada", "DevWorkspaceWarning"));
  CHECK(deployment() == before);
  stop_and_start();
  run();
  CHECK(phase("ada") == "Failed");
}

TEST_CASE_METHOD(Importing, "an edit that adds a bad import fails a running workspace") {
  publish(editor("v1"));
  add("ada", GENERATE(true, false) ? by_template : Json());
  rig.start();
  run();
  cluster.patch(workspace("ada"), with_parent(R"({"kubernetes": {"name": "misspelt"}})"_json));
  run();
  CHECK(phase("ada") == "Failed");
  CHECK_THAT(message("ada"), Contains("misspelt"));
}

TEST_CASE_METHOD(Importing, "a template that the watch has yet to show is not taken for missing") {
  rig.start();
  run();
  rig.held_sources = {"devworkspaces/templates"};
  publish(editor("v1"));
  add("ada", by_template);
  run();
  CHECK(phase("ada") == "Running");
}

TEST_CASE_METHOD(Importing, "another namespace's template must allow the import") {
  const auto [allowed, result] = GENERATE(table<Json, std::string>({{"*", "Running"},
                                                                    {"a,team,b", "Running"},
                                                                    {Json(), "Failed"},
                                                                    {"team-2,my-team", "Failed"},
                                                                    {"a,*", "Failed"}}));
  const Json annotations = Json::object({{"controller.devfile.io/allow-import-from", allowed}});
  cluster.put(Key("DevWorkspaceTemplate/library/base"),
              Json::object({{"spec", editor("v1")}}).with_path("metadata.annotations", annotations));
  add("ada", with_parent(R"({"kubernetes": {"name": "base", "namespace": "library"}})"_json));
  rig.start();
  run();
  CHECK(phase("ada") == result);
}

TEST_CASE_METHOD(Importing, "an imported storage type outlasts its import") {
  publish(editor("v1").with("attributes", R"({"controller.devfile.io/storage-type": "per-workspace"})"_json));
  add("ada", by_template);
  add("bob");
  rig.start();
  run();
  CHECK(get(claim("storage-ada")));
  cluster.patch(workspace("ada"), started(false));
  cluster.remove(base);
  lose_journal();
  cluster.remove(workspace("bob"));
  run(10s);
  CHECK(phase("ada") == "Stopped");
  CHECK_FALSE(get(claim()));  // It went with its only user.
  cluster.remove(workspace("ada"));
  run();
  CHECK_FALSE(get(workspace("ada")));
}

TEST_CASE_METHOD(Importing,
                 "the default template brings its imports and its storage type, until it no longer applies") {
  publish(editor("v1"));
  configure(R"({"defaultTemplate": {"components": [{"name": "p", "plugin": {"kubernetes": {"name": "base"}}}]}})"_json);
  add("ada", with_attribute("storage-type", "ephemeral").with_path("spec.template.components", Json::array()));
  rig.start();
  run();
  CHECK(image() == "v1");
  CHECK_THAT(deployment().dump(), Contains("claim-devworkspace"));
  cluster.patch(workspace("ada"), Json().with_path("spec.template", editor("own")));
  run();
  CHECK(image() == "own");
  CHECK_THAT(deployment().dump(), !Contains("claim-devworkspace"));
}

TEST_CASE_METHOD(Importing, "workspaces that start together share a download, which no memo holds and which replays") {
  for (const char* name : {"ada", "bob", "eve"}) add(name, by_url);
  rig.start();
  CHECK(serve(editor("remarkable"), 60) == 1);
  CHECK(image("eve") == "remarkable");
  for (const Fact& decision : rig.records(RecordType::decision))
    CHECK_THAT(decision->body.get("made.memo").dump(), !Contains("remarkable"));
  CHECK(rig.decisions_that_replay_differently().empty());
}

TEST_CASE_METHOD(Importing, "a download may lead to a template, and that to another download") {
  publish(R"({"components": [{"name": "p", "plugin": {"uri": "https://registry.test/inner"}}]})"_json);
  add("ada", R"({"spec": {"contributions": [{"name": "c", "uri": "https://registry.test/outer"}]}})"_json);
  rig.start();
  CHECK(serve(R"({"components": [{"name": "p", "plugin": {"kubernetes": {"name": "base"}}}]})"_json, 1) == 1);
  CHECK(serve(editor("v1")) == 1);
  CHECK(image() == "v1");
}

TEST_CASE_METHOD(Importing, "a running workspace needs no download and takes no new release until its next start") {
  start_by_url();
  add("bob", by_url);
  CHECK(serve(editor("v2")) == 1);
  CHECK(image("bob") == "v2");
  lose_journal();
  run();
  CHECK(rig.take_requests().empty());
  configure(R"({"imagePullPolicy": "Never"})"_json);
  CHECK(serve(editor("v3")) == 0);
  CHECK(image() == "v1");
  CHECK_THAT(deployment().dump(), Contains("Never"));
  stop_and_start();
  CHECK(serve(editor("v3")) == 1);
  CHECK(image() == "v3");
}

TEST_CASE_METHOD(Importing, "an edit to a running workspace downloads again, and makes do if the server is down") {
  start_by_url();
  cluster.patch(workspace("ada"), Json().with_path("spec.template.variables.a", "1"));
  CHECK(answer({.code = 503}, 10) == 3);
  CHECK(phase("ada") == "Running");
  CHECK(image() == "v1");
  cluster.patch(workspace("ada"), Json().with_path("spec.template.variables.a", "2"));
  CHECK(serve(editor("v2")) == 1);
  CHECK(image() == "v2");
}

TEST_CASE_METHOD(Importing, "a download that is too large to keep never restarts its pod either") {
  const auto large = [](std::string_view version) {
    return editor(version).with_path("variables.ballast", std::string(100'000, 'x'));
  };
  start_by_url(large("v1"));
  const Json before = deployment();
  lose_journal();
  answer({.reason = "Failed", .message = "no route"}, 10);
  CHECK(phase("ada") == "Running");
  CHECK_THAT(condition("ada", "DevWorkspaceWarning")["message"].string(), Contains("no route"));
  CHECK(serve(large("v1"), 20) == 1);
  CHECK_FALSE(condition("ada", "DevWorkspaceWarning"));

  add("bob", by_url);
  CHECK(serve(large("v2")) == 1);
  CHECK(image("bob") == "v2");
  CHECK(phase("ada") == "Running");
  CHECK(deployment() == before);
}

TEST_CASE_METHOD(Importing, "a take-over restarts no pod that is behind its imports, and later changes apply") {
  start_by_url();
  take_over();
  const std::string release = GENERATE("v1", "v2");
  CHECK(serve(editor(release)) == 1);
  CHECK(image() == "v1");
  CHECK(phase("ada") == "Running");
  CHECK(condition("ada", "DevWorkspaceWarning").is_null() == (release == "v1"));
  configure(R"({"imagePullPolicy": "Never"})"_json);
  CHECK(serve(editor("v3")) == 0);
  CHECK(image() == release);
  CHECK_THAT(deployment().dump(), Contains("Never"));
}

TEST_CASE_METHOD(Importing, "a take-over writes no Deployment for its downloads, nor follows their new content") {
  start_by_url();
  take_over();
  const Json inherited = deployment();
  CHECK(serve(editor("v1")) == 1);
  CHECK(deployment() == inherited);

  const bool keeps_journal = GENERATE(true, false);
  rig.stop();
  if (!keeps_journal) rig.journal = {};
  rig.start();
  CHECK(serve(editor("v2")) == 1);
  CHECK(deployment() == inherited);
  CHECK(phase("ada") == "Running");
  CHECK(condition("ada", "DevWorkspaceWarning"));

  stop_and_start();
  serve(editor("v2"));
  CHECK(image() == "v2");
  CHECK_THAT(deployment().get("metadata.annotations")["reckon/downloads"].string(), Contains("v2"));
}

TEST_CASE_METHOD(Importing, "templates are followed to the greatest depth, and no further") {
  const int depth = GENERATE(8, 30);
  const auto naming = [](int level) {
    const Json plugin = Json::object({{"name", "p"}}).with_path("plugin.kubernetes.name", "t" + std::to_string(level));
    return Json::object({{"components", Json::array({plugin})}});
  };
  for (int level = 1; level <= depth; ++level) {
    cluster.put(key("DevWorkspaceTemplate", "t" + std::to_string(level)),
                Json::object({{"spec", level < depth ? naming(level + 1) : editor("v1")}}));
  }
  add("ada", Json().with_path("spec.template", naming(1)));
  rig.start();
  run();
  CHECK(phase("ada") == (depth == 8 ? "Running" : "Failed"));
}

TEST_CASE_METHOD(Importing, "a start fails when its download does, after three tries if that may pass") {
  const auto [outcome, tries, cause] = GENERATE(table<Outcome, std::size_t, std::string>({
      {{.code = 404}, 1, "404"},
      {{.code = 200, .result = R"({"output": "a page"})"_json}, 1, "not a devfile"},
      {{.reason = "Refused", .message = "too large"}, 1, "too large"},
      {{.code = 502}, 3, "502"},
      {{.reason = "Timeout", .message = "no answer"}, 3, "no answer"},
  }));
  add("ada", by_url);
  rig.start();
  CHECK(answer(outcome, 60) == tries);
  CHECK(phase("ada") == "Failed");
  CHECK_THAT(message("ada"), Contains(cause) && Contains("registry.test/editor"));
}

TEST_CASE_METHOD(Importing, "a URL's login is used and shared with no other, and is in no status or actor's name") {
  const auto add_as = [&](const std::string& name) {
    add(name, with_parent(Json().with("uri", "https://" + name + ":sesame@registry.test/editor")));
  };
  add_as("ada");
  add_as("bob");
  rig.start();
  CHECK(answer({.code = 502}, 60) == 6);
  CHECK_THAT(message("ada"), Contains("https://***@registry.test/editor") && !Contains("sesame"));
  stop_and_start();
  CHECK(serve(editor("v1")) == 1);
  CHECK(phase("ada") == "Running");

  std::size_t with_login = 0;
  for (const Fact& decision : rig.records(RecordType::decision)) {
    CHECK_THAT(decision->object.text() + decision->body.get("made.reason").string(), !Contains("sesame"));
    if (decision->body.get("made.effects").at(0).get("body.url") == "https://ada:sesame@registry.test/editor")
      ++with_login;
  }
  CHECK(with_login == 4);
}

TEST_CASE_METHOD(Importing, "a download that a crash cut short is made again") {
  add("ada", by_url);
  rig.start();
  run(1s);
  CHECK(count("fetch Download") == 1);
  rig.stop();
  rig.start();
  CHECK(serve(editor("v1")) == 1);
  CHECK(phase("ada") == "Running");
}

TEST_CASE_METHOD(Importing, "a workspace's own config chooses its authorities for itself alone, and no proxy") {
  cluster.patch(Key("DevWorkspaceOperatorConfig/operator/devworkspace-operator-config"),
                Json().with_path("config.routing.proxyConfig.httpsProxy", "http://global.test"));
  cluster.put(key("DevWorkspaceOperatorConfig", "own"), R"({"config": {"routing": {
      "proxyConfig": {"httpsProxy": "http://own.test"},
      "tlsCertificateConfigmapRef": {"namespace": "team", "name": "trusted.v1"}}}})"_json);
  cluster.refuse = [](const Effect& effect) -> std::optional<Outcome> {
    if (!is_lookup(effect)) return std::nullopt;
    CHECK(lookup_path(effect) == "/api/v1/namespaces/team/configmaps/trusted.v1");
    return Outcome{.code = 200, .result = R"({"data": {"ca.crt": "PEM"}})"_json};
  };
  add("ada", by_url);
  add("bob",
      apply_merge_patch(by_url, with_attribute("devworkspace-config", R"({"namespace": "team", "name": "own"})"_json)));
  rig.start();
  CHECK(serve(editor("v1")) == 2);
  Items authorities;
  for (const Fact& decision : rig.records(RecordType::decision)) {
    const Json rules = decision->body.get("made.effects").at(0).get("body.download");
    if (!rules) continue;
    CHECK(rules.get("proxy.httpsProxy") == "http://global.test");
    CHECK(rules["linkLocal"] == false);
    authorities.push_back(rules["authorities"]);
  }
  CHECK(Json(authorities) == R"([null, ["PEM"]])"_json);
}

}  // namespace
}  // namespace reckon::devworkspace
