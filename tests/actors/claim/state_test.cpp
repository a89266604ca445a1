#include "actors/workspace/system.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/story.hpp"

namespace reckon {
namespace {

TEST_CASE("a claim answers with its state, and writes nothing for Workspaces") {
  const auto [claim, state] = GENERATE(table<const char*, const char*>({
      {"null", "missing"},
      {"{}", "pending"},
      {R"({"status": {"phase": "Bound"}})", "bound"},
      {R"({"status": {"phase": "Lost"}})", "lost"},
      {R"({"metadata": {"deletionTimestamp": "2027-01-01T00:00:00Z", "finalizers": ["x"]}, "status": {"phase": "Bound"}})",
       "terminating"},
  }));
  Story story(workspaces_system(), Key("PersistentVolumeClaim/team/disk"));
  if (const Json object = parse_json(claim)) story.cluster.put(story.key, object);
  story.tally = R"({"Workspace/team/ada": 1})"_json;
  CHECK(story.settle().empty());
  CHECK(story.last().messages.at(answer_topic(story.key))["state"] == state);
}

}  // namespace
}  // namespace reckon
