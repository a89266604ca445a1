#include "actors/workspace_kind/admission.hpp"

#include "actors/workspace_kind/usage.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_lookup.hpp"

namespace reckon {
namespace {

Json sound_kind() {
  return R"({"metadata": {"name": "lab"}, "spec": {"podTemplate": {
    "ports": [{"id": "web"}, {"id": "docs"}],
    "activityProbe": {"jupyter": {"portId": "web"}},
    "options": {
      "imageConfig": {"spawner": {"default": "a"}, "values": [
        {"id": "a", "spec": {"image": "lab:1", "ports": [{"id": "web", "port": 80}]}},
        {"id": "b", "spec": {"image": "lab:2", "ports": [{"id": "docs", "port": 80}]}}]},
      "podConfig": {"spawner": {"default": "a"}, "values": [
        {"id": "a", "spec": {}}, {"id": "b", "spec": {"resources": {"requests": {"cpu": "2"}}}}]}}}}})"_json;
}

Verdict create(const Json& kind) {
  FakeLookup lookup;
  lookup.reachable = false;  // A new kind needs nothing from the cluster.
  return workspace_kind_hook.review({"CREATE", kind}, lookup);
}

// While Workspaces use the options "b".
Verdict update(const Json& stored, const Json& kind) {
  FakeLookup lookup;
  lookup.tallied = Key("WorkspaceKind", "", "lab");
  lookup.counts = Json::object({{workspaces_counter, 2}, {image_counter("b"), 2}, {pod_counter("b"), 2}});
  return workspace_kind_hook.review({"UPDATE", kind, stored}, lookup);
}

Paths to_paths(const Json& list) {
  Paths paths;
  for (const Json& path : list.items()) paths.push_back(path.string());
  return paths;
}

// Each row is [value, refused fields]: the value goes to `path`, and the fields are given from there on.
// A fault must be refused on creation and when it is introduced, and must not hinder other edits once it is stored.
void check_rows(const std::string& path, const Json& rows) {
  for (const Json& row : rows.items()) {
    INFO(row.dump());
    const Json kind = sound_kind().with_path(path, row.at(0));
    CHECK(refused_fields(create(kind), path) == to_paths(row.at(1)));
    CHECK(refused_fields(update(sound_kind(), kind), path) == to_paths(row.at(1)));
    CHECK(update(kind, kind.with_path("spec.spawner.hidden", true)).allowed());
  }
}

TEST_CASE("a kind's pod metadata must be valid and its templates must run") {
  check_rows("spec.podTemplate.podMetadata", R"([
    [{"labels": {"team": "blue"}, "annotations": {"note": "{{"}}, []],
    [{"labels": {"team": "a b"}, "annotations": {"a b": ""}}, [".annotations", ".labels"]]])"_json);
  check_rows("spec.podTemplate.extraEnv", R"([
    [[{"name": "A", "value": "{{ httpPathPrefix `unknown` }}"}, {"name": "B", "valueFrom": {}}], []],
    [[{"name": "A", "value": "{{"}, {"name": "B", "value": "{{ httpPathPrefix }}"}], ["[A].value", "[B].value"]]])"_json);
  check_rows("spec.podTemplate.ports", R"([
    [[{"id": "web", "httpProxy": {"requestHeaders": {"set": {"A": "{{ 1 }}"}, "remove": ["{{"]}}}, {"id": "docs"}], []],
    [[{"id": "web"}, {"id": "docs", "httpProxy": {"requestHeaders": {"set": {"A": "{{ a }}"}, "add": {"B": "{{"}}}}],
     ["[1].httpProxy.requestHeaders.add[B]", "[1].httpProxy.requestHeaders.set[A]"]]])"_json);
}

TEST_CASE("a filter rule needs an effect, conditions that suit its scope, and valid selectors") {
  check_rows("spec.filterRules", R"([
    [[{"scope": "WORKSPACE_KIND", "effect": {"ui": {"hide": true}}, "match": [{"matchNamespace": {"selector": {}}}]},
      {"scope": "POD_CONFIG", "effect": {"api": {"hide": true}}, "match": [{"matchImageConfig": {"selector": {}}}]},
      {"scope": "IMAGE_CONFIG", "effect": {"api": {"deny": true}}, "match": [{"matchPodConfig": {"selector": {}}}]}], []],
    [[{"scope": "POD_CONFIG", "effect": {"ui": {"hide": false}, "api": {"deny": false}}}], ["[0].effect"]],
    [[{"scope": "WORKSPACE_KIND", "effect": {"ui": {"hide": true}}, "match": [
        {"matchImageConfig": {"selector": {}}}, {"matchPodConfig": {"selector": {"matchLabels": {"-": "a"}}}}]}],
     ["[0].match[0].matchImageConfig", "[0].match[1].matchPodConfig",
      "[0].match[1].matchPodConfig.selector.matchLabels"]]])"_json);
}

TEST_CASE("a probe needs a port of the kind, or a script that Linux can start") {
  check_rows("spec.podTemplate.activityProbe", R"([
    [{"jupyter": {"portId": "docs"}}, []],
    [{"jupyter": {"portId": "shell"}}, [".jupyter.portId"]]])"_json);
  const std::pair<std::string, bool> scripts[] = {
      {"#!/bin/sh", true},
      {"#! \t/usr/bin/env python3 -u \r\npass", true},
      {"#!/bin/sh  \n", true},
      {"#!" + std::string(253, 'a') + "\n:", true},
      {"#!" + std::string(254, 'a'), false},
      {"#!/bin/sh \n", false},
      {"#! \n/bin/sh", false},
      {"\n#!/bin/sh", false},
      {"exit 0", false},
  };
  for (const auto& [script, valid] : scripts) {
    const Json probe = Json().with_path("podExec.script", script);
    check_rows("spec.podTemplate.activityProbe",
               Json::array({Json::array({probe, valid ? Json() : Json::array({".podExec.script"})})}));
  }
}

TEST_CASE("an activity rule that matches everything comes last") {
  check_rows("spec.activityRules", R"([
    [[{"match": {"matchPodConfig": {"selector": {}}}, "effect": {"pauseWorkspace": true}},
      {"effect": {"pauseWorkspace": true}}, {"effect": {}}], []],
    [[{"effect": {"pauseWorkspace": true}},
      {"match": {"matchNamespace": {"selector": {}}}, "effect": {"pauseWorkspace": false}}], ["[0].match"]],
    [[{"match": {}, "effect": {"pauseWorkspace": false}}, {"effect": {"pauseWorkspace": true}}],
     ["[0].match", "[1].match"]],
    [[{"match": {"matchNamespace": {"selector": {"matchExpressions": [{"key": "a", "operator": "In"}]}}}}],
     ["[0].match.matchNamespace.selector.matchExpressions[0].values"]]])"_json);
}

TEST_CASE("a rule that pauses needs a probe, and warns if the probe is too rare for it") {
  const auto with_rule = [](bool pauses, int idle_seconds) {
    const Json rule = Json().with_path("effect.pauseWorkspace", pauses);
    return sound_kind().with_path("spec.activityRules",
                                  Json::array({rule.with_path("config.secondsSinceActive", idle_seconds)}));
  };
  const std::string probe = "spec.podTemplate.activityProbe";
  const Json kind = with_rule(true, 7200);
  CHECK(refused_fields(update(kind, kind.with_path(probe, {}))) == Paths{probe});
  CHECK(create(with_rule(false, 7200).with_path(probe, {})).allowed());

  CHECK(create(kind).warnings.empty());
  CHECK(create(with_rule(false, 60)).warnings.empty());
  CHECK(update(kind, kind.with_path(probe + ".probeIntervalSeconds", 3601)).warnings.size() == 1);
  const Json hasty = with_rule(true, 7199);
  const Verdict verdict = create(hasty);
  CHECK(verdict.allowed());
  REQUIRE(verdict.warnings.size() == 1);
  CHECK_THAT(verdict.warnings[0], Contains("spec.activityRules[0].config.secondsSinceActive is 7199"));
  CHECK(update(hasty, hasty).warnings.empty());
}

TEST_CASE("redirects must end at an option") {
  // Each row is [{id: target}, refused ids].
  const Json rows = R"([
    [{"a": "c", "b": "c", "c": "d", "d": null}, []],
    [{"a": "b", "b": "gone", "c": "gone"}, ["b", "c"]],
    [{"a": "a"}, ["a"]],
    [{"a": "b", "b": "c", "c": "b", "d": "c"}, ["c"]]])"_json;
  for (const std::string list : {"imageConfig", "podConfig"}) {
    const std::string path = "spec.podTemplate.options." + list + ".values";
    for (const Json& row : rows.items()) {
      INFO(list << row.dump());
      Items values;
      for (const auto& [id, target] : row.at(0).members()) {
        values.push_back(Json::object({{"id", id}, {"redirect", Json().with("to", target).unless_empty()}}));
      }
      Paths expected;
      for (const Json& id : row.at(1).items()) expected.push_back("[" + id.string() + "].redirect.to");
      const Json kind = sound_kind().with_path(path, values);
      CHECK(refused_fields(create(kind), path) == expected);
      CHECK(update(kind, kind).allowed());
      values.push_back(Json::object({{"id", "added"}}));
      CHECK(refused_fields(update(kind, kind.with_path(path, values)), path) == expected);
    }
  }
}

TEST_CASE("an option in use keeps its spec, and the rest are checked as they change") {
  // Each row is [list, its new values, refused fields].
  const Json rows = R"([
    ["podConfig", [{"id": "b", "spawner": {"hidden": true}, "redirect": {"to": "a"},
                    "spec": {"resources": {"requests": {"cpu": "2000m"}}, "tolerations": []}},
                   {"id": "a", "spec": {"nodeSelector": {"gpu": "yes"}}}], []],
    ["podConfig", [{"id": "a"}, {"id": "b", "spec": {"resources": {"requests": {"cpu": "3"}}}}], ["values[b]"]],
    ["podConfig", [{"id": "a"}], ["values[b]"]],
    ["podConfig", [{"id": "c", "redirect": {"to": "a"}}, {"id": "d"}],
     ["spawner.default", "values[b]", "values[c].redirect.to"]],
    ["imageConfig", [{"id": "a"}, {"id": "b", "spec": {"image": "lab:3"}}], ["values[b]"]],
    ["imageConfig", [{"id": "a", "spec": {"ports": [{"id": "web", "port": 80}, {"id": "shell", "port": 80}]}}],
     ["values[a].spec.ports[shell].id", "values[a].spec.ports[shell].port", "values[b]"]]])"_json;
  for (const Json& row : rows.items()) {
    INFO(row.dump());
    const std::string path = "spec.podTemplate.options." + row.at(0).string() + ".";
    const Json kind = sound_kind().with_path(path + "values", row.at(1));
    CHECK(refused_fields(update(sound_kind(), kind), path) == to_paths(row.at(2)));
  }
}

TEST_CASE("a change to the ports checks the probe and every image again") {
  const Json kind = sound_kind().with_path("spec.podTemplate.ports", R"([{"id": "docs"}])"_json);
  CHECK(refused_fields(update(sound_kind(), kind), "spec.podTemplate.") ==
        Paths{"activityProbe.jupyter.portId", "options.imageConfig.values[a].spec.ports[web].id"});
  CHECK(update(kind, kind).allowed());
}

TEST_CASE("a stored bad default hinders every update but those of finalizers") {
  const std::string path = "spec.podTemplate.options.imageConfig.spawner.default";
  const Json kind = sound_kind().with_path(path, "gone");
  const Json held = kind.with_path("metadata.finalizers", Json::array({kind_finalizer}));
  CHECK(refused_fields(update(held, held.with_path("metadata.labels.team", "blue"))) == Paths{path});
  CHECK(update(kind, held).allowed());
  CHECK(update(held, kind).allowed());
  CHECK(update(kind.with_path("metadata.finalizers", Json::array({"orphan"})), kind).allowed());
  CHECK(refused_fields(update(held, kind.with_path(path, "also-gone"))) == Paths{path});
}

TEST_CASE("a kind cannot be deleted while its status, its finalizer or its tally shows a user") {
  FakeLookup lookup;
  const auto is_conflict = [&](const Json& kind) {
    const Verdict verdict = workspace_kind_hook.review({"DELETE", {}, kind}, lookup);
    CHECK(verdict.errors.empty());
    return !verdict.allowed() && verdict.denial_code == 409;
  };
  CHECK(workspace_kind_hook.review({"DELETE", {}, sound_kind()}, lookup).allowed());
  CHECK(is_conflict(sound_kind().with_path("status.workspaces", 1)));
  CHECK(is_conflict(sound_kind().with_path("metadata.finalizers", Json::array({kind_finalizer}))));
  lookup.tallied = Key("WorkspaceKind", "", "lab");
  lookup.counts = Json::object({{workspaces_counter, 1}});
  CHECK(is_conflict(sound_kind()));
}

TEST_CASE("an option's spec is not changed while its use is unknown") {
  FakeLookup lookup;
  lookup.reachable = false;
  const Json kind = sound_kind().with_path("spec.podTemplate.options.podConfig.values", R"([{"id": "a"}])"_json);
  CHECK_THROWS_WITH(workspace_kind_hook.review({"UPDATE", kind, sound_kind()}, lookup), "out of contact");
}

TEST_CASE("the answer to a kind stays small, however many faults it has and however long its names are") {
  const Json image = Json::object(
      {{"id", std::string(100'000, 'x')}, {"spec", Json::object({{"ports", Items(5000, Json::object())}})}});
  const Verdict verdict =
      create(sound_kind().with_path("spec.podTemplate.options.imageConfig.values", Json::array({image})));
  REQUIRE(verdict.errors.size() == 1000);
  CHECK(verdict.errors.back().field.size() < 1000);
}

TEST_CASE("a kind may have any number of plain variables, but only so many templates") {
  const auto with_variables = [](std::size_t count, const char* value) {
    const Items variables(count, Json::object({{"name", "A"}, {"value", value}}));
    return create(sound_kind().with_path("spec.podTemplate.extraEnv", variables));
  };
  CHECK(with_variables(1000, "plain").allowed());
  CHECK(with_variables(256, "{{1}}").allowed());
  CHECK(refused_fields(with_variables(257, "{{1}}")) == Paths{"spec.podTemplate.extraEnv"});
}

}  // namespace
}  // namespace reckon
