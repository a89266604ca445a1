#include "actors/operator_config/operator_config.hpp"

#include "actors/common/plan.hpp"
#include "actors/operator_config/merge.hpp"
#include "actors/operator_config/namespace_overrides.hpp"
#include "actors/operator_config/settings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/story.hpp"

namespace reckon::devworkspace {
namespace {

Key global_key() { return Key("DevWorkspaceOperatorConfig/devworkspace-controller/devworkspace-operator-config"); }
Key external_key() { return Key("DevWorkspaceOperatorConfig/team/settings"); }

// Stands in for the DevWorkspace's actor, and answers with all that it reads.
const System& reader_system() {
  static const Source workspaces{.id = "workspaces", .resource = {"v1", "Reader", "readers"}, .shape = true};
  static const ActorKind reader{
      .name = "Reader",
      .subject = &workspaces,
      .wants =
          [](const View& view) {
            Wants wants;
            want_config(view, wants);
            want_namespace_overrides(view, wants);
            return wants;
          },
      .decide =
          [](const View& view, Plan& plan) {
            const EffectiveConfig effective = effective_config(view);
            const Placement placement = namespace_placement(view);
            const ClaimSizes sizes = namespace_claim_sizes(view);
            plan.answer(Json::object({{"config", effective.config},
                                      {"warning", effective.warning},
                                      {"placement", Json::array({placement.node_selector, placement.tolerations})},
                                      {"sizes", Json::array({sizes.common, sizes.per_workspace})},
                                      {"problem", placement.problem + sizes.problem}}));
          }};
  static const System system{
      .settings = operator_settings(),
      .kinds = {&reader, &operator_config_actor()},
      .sources = [](const Json&) -> std::vector<const Source*> {
        return {&workspaces, &operator_config_source(), &namespace_source(), &namespaced_config_source()};
      }};
  return system;
}

Json answer_in(Story& story) { return story.decide().messages.at(answer_topic(story.key)); }

Json config_answer(const Key& key, const Json& config) {
  Story story(reader_system(), key);
  if (config) story.cluster.put(key, Json::object({{"config", config}}));
  return answer_in(story);
}

Story reader(const Json& global = {}, const Json& reference = {}) {
  Story story(reader_system(), Key("Reader/team/one"));
  story.cluster.put(story.key,
                    Json().with_path("spec.template.attributes",
                                     Json::object({{"controller.devfile.io/devworkspace-config", reference}})));
  story.hear(global_key(), config_answer(global_key(), global));
  return story;
}

Json sizes_map(const Json& data) {
  return R"({"metadata": {"labels": {"controller.devfile.io/namespaced-config": "true",
                                     "controller.devfile.io/watch-configmap": "true"}}})"_json.with("data", data);
}

TEST_CASE("Each field of a config is merged by its own rule") {
  const auto [field, base, over, merged] = GENERATE(table<const char*, const char*, const char*, const char*>({
      {"workspace.pvcName", R"("a")", R"("b")", R"("b")"},
      {"workspace.pvcName", R"("a")", R"("")", R"("a")"},
      {"workspace.storageClassName", R"("a")", R"("")", R"("")"},
      {"workspace.hostUsers", "true", "false", "false"},
      {"workspace.ignoredUnrecoverableEvents", R"(["a"])", R"(["b"])", R"(["b"])"},
      {"workspace.ignoredUnrecoverableEvents", R"(["a"])", "[]", "[]"},
      {"workspace.defaultStorageSize", R"({"common": "1Gi"})", R"({"perWorkspace": 5})",
       R"({"common": "1Gi", "perWorkspace": 5})"},
      {"workspace.podAnnotations", R"({"a": "1", "b": "2"})", R"({"b": "", "resources": "3"})",
       R"({"a": "1", "b": "", "resources": "3"})"},
      {"workspace.podSecurityContext", R"({"runAsUser": 1, "fsGroup": 2})", R"({"runAsUser": 0})",
       R"({"runAsUser": 0, "fsGroup": 2})"},
      {"workspace.containerSecurityContext.capabilities", R"({"drop": ["ALL"]})", R"({"drop": [], "add": ["KILL"]})",
       R"({"drop": ["ALL"], "add": ["KILL"]})"},
      {"workspace.projectClone.resources.limits", R"({"cpu": "1"})", R"({"memory": "0", "gpu": "1"})",
       R"({"cpu": "1", "memory": "0"})"},
      {"routing.proxyConfig", R"({"httpProxy": "a"})", R"({"noProxy": "b"})", R"({"noProxy": "b"})"},
      {"workspace.defaultTemplate", R"({"components": [1]})", R"({"projects": [2]})", R"({"projects": [2]})"},
  }));
  CAPTURE(field, base, over);
  const Json config =
      merge_config(Json().with_path(field, parse_json(base)), Json().with_path(field, parse_json(over)));
  CHECK(config.get(field) == parse_json(merged));
}

TEST_CASE("With no global config, the defaults and the settings apply") {
  Story story(reader_system(), Key("DevWorkspaceOperatorConfig/operators/devworkspace-operator-config"));
  story.settings = story.settings.with(config_namespace_setting, "operators").with(project_clone_image_setting, "mine");
  story.settings = story.settings.with(backup_image_setting, "saver").with(api_server_host_setting, "api.test");
  CHECK(answer_in(story)["config"] == default_config()
                                          .with_path("workspace.projectClone.image", "mine")
                                          .with_path("workspace.restore.image", "saver")
                                          .with_path("routing.apiServerHost", "api.test"));
}

TEST_CASE("The webhook server's settings are no part of an answer, so their change wakes nobody") {
  CHECK(config_answer(external_key(), R"({"webhook": {"replicas": 3}})"_json) ==
        config_answer(external_key(), "{}"_json));
}

TEST_CASE("An external config lies over the global one, but for the host suffix") {
  Story story =
      reader(R"({"routing": {"clusterHostSuffix": "global"}, "workspace": {"pvcName": "a", "idleTimeout": "1h"}})"_json,
             R"({"name": "settings", "namespace": "team"})"_json);
  story.hear(external_key(), config_answer(external_key(), R"({"workspace": {"pvcName": "b"},
      "routing": {"clusterHostSuffix": "own", "defaultRoutingClass": "cluster"}})"_json));
  const Json read = answer_in(story);
  CHECK(read["warning"] == "");
  CHECK(read.get("config.routing") == R"({"clusterHostSuffix": "global", "defaultRoutingClass": "cluster"})"_json);
  CHECK(read.get("config.workspace.pvcName") == "b");
  CHECK(read.get("config.workspace.idleTimeout") == "1h");
  CHECK(read.get("config.workspace.progressTimeout") == "5m");
}

TEST_CASE("An external config that cannot be found is a warning, and the global one applies") {
  const auto [reference, warning] = GENERATE(table<const char*, const char*>({
      {R"({"name": "settings", "namespace": "team"})", "There is no DevWorkspaceOperatorConfig team/settings"},
      {R"({"name": "settings"})", "needs a valid name and namespace"},
      {R"({"name": "a/b", "namespace": "team"})", "needs a valid name and namespace"},
      {R"("settings")", "needs a valid name and namespace"},
  }));
  Story story = reader(R"({"workspace": {"pvcName": "a"}})"_json, parse_json(reference));
  story.hear(external_key(), config_answer(external_key(), {}));
  const Json read = answer_in(story);
  CHECK_THAT(read["warning"].string(), Contains(warning));
  CHECK(read.get("config.workspace.pvcName") == "a");
}

TEST_CASE("A namespace's annotations place its pods, and a malformed one is named") {
  const auto [selector, tolerations, placement, problem] =
      GENERATE(table<const char*, const char*, const char*, const char*>({
          {R"({"pool": "dev"})", R"([{"key": "dev"}])", R"([{"pool": "dev"}, [{"key": "dev"}]])", ""},
          {"", "null", "[null, null]", ""},
          {"pool=dev", "", "[null, null]", "node-selector of namespace team"},
          {R"({"pool": 1})", "", "[null, null]", "node-selector of namespace team"},
          {"{}", R"(["dev"])", "[null, null]", "pod-tolerations of namespace team"},
      }));
  Story story = reader();
  story.cluster.put(
      Key("Namespace/team"),
      Json().with_path("metadata.annotations", Json::object({{"controller.devfile.io/node-selector", selector},
                                                             {"controller.devfile.io/pod-tolerations", tolerations}})));
  const Json read = answer_in(story);
  CHECK(read["placement"] == parse_json(placement));
  CHECK(read["problem"].empty() == std::string_view(problem).empty());
  CHECK_THAT(read["problem"].string(), Contains(problem));
}

TEST_CASE("One labelled ConfigMap sizes the claims of its own namespace") {
  Story story = reader();
  story.cluster.put(Key("ConfigMap/other/sizes"), sizes_map(R"({"commonPVCSize": "1Gi"})"_json));
  story.cluster.put(Key("ConfigMap/team/unwatched"),
                    sizes_map(R"({"commonPVCSize": "2Gi"})"_json)
                        .with_path("metadata.labels", R"({"controller.devfile.io/namespaced-config": "true"})"_json));
  CHECK(answer_in(story)["sizes"] == "[null, null]"_json);

  story.cluster.put(Key("ConfigMap/team/a"), sizes_map(R"({"commonPVCSize": "", "perWorkspacePVCSize": "4Gi"})"_json));
  CHECK(answer_in(story)["sizes"] == R"([null, "4Gi"])"_json);

  story.cluster.put(Key("ConfigMap/team/a"), sizes_map(R"({"commonPVCSize": "big"})"_json));
  CHECK_THAT(answer_in(story)["problem"].string(), Contains(R"(commonPVCSize in ConfigMap a is "big")"));

  story.cluster.put(Key("ConfigMap/team/b"), sizes_map({}));
  CHECK_THAT(answer_in(story)["problem"].string(), Contains("ConfigMaps a and b"));
}

}  // namespace
}  // namespace reckon::devworkspace
