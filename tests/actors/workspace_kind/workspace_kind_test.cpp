#include "actors/workspace/system.hpp"
#include "events/digest.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/story.hpp"
#include "tests/support/workspace_samples.hpp"

namespace reckon {
namespace {

struct KindStory : Story {
  KindStory() : Story(workspaces_system(), Key("WorkspaceKind/lab")) {
    cluster.put(key, samples::kind());
    tally = R"({"workspaces": 2, "imageConfig:new": 2, "podConfig:small": 2})"_json;
  }
};

TEST_CASE_METHOD(KindStory, "a kind counts its users by option, and tells them nothing of that") {
  const Json answer = decide().messages.at(answer_topic(key));
  settle();
  CHECK(status().get("podTemplateOptions.imageConfig") == R"([{"id": "old", "workspaces": 0},
      {"id": "newer", "workspaces": 0}, {"id": "new", "workspaces": 2}])"_json);
  CHECK(last().messages.at(answer_topic(key)) == answer);
}

TEST_CASE_METHOD(KindStory, "a deleted kind stays until it is known to be unused") {
  settle();
  cluster.remove(key);
  CHECK(settle().empty());
  tally = {};
  all_declared = false;
  CHECK(settle().empty());
  all_declared = true;
  CHECK(settle() == Requests{"patch WorkspaceKind/lab"});
  CHECK(last().messages.at(answer_topic(key)) == Json::object());
}

TEST_CASE_METHOD(KindStory, "an icon's status is its digest, or what is missing") {
  cluster.patch(
      key, R"({"spec": {"spawner": {"icon": {"configMap": {"namespace": "ns", "name": "art", "key": "i"}}}}})"_json);
  const auto icon_after = [&](const char* changes) {
    cluster.put(Key("ConfigMap/ns/art"), apply_merge_patch(cluster.get(Key("ConfigMap/ns/art")), parse_json(changes)));
    settle();
    return status()["spawnerIcon"];
  };
  CHECK(icon_after("{}").get("configMap.errorType") == "NotFound");
  CHECK(icon_after(R"({"metadata": {"labels": {"notebooks.kubeflow.org/image-source": "true"}}})")
            .get("configMap.errorType") == "KeyNotFound");
  CHECK(icon_after(R"({"binaryData": {"i": "aGk="}})") == Json::object({{"sha256", sha256_hex("hi")}}));
}

}  // namespace
}  // namespace reckon
