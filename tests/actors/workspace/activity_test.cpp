#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "tests/actors/workspace/story.hpp"

namespace reckon {
namespace {

constexpr const char* long_idle = R"({"last_activity": "2020-01-01T00:00:00Z"})";

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

// Runs an exec's command in a folder of its own, which it must leave empty. Returns its output and exit code.
std::pair<std::string, int> run_command(const Json& command) {
  std::string folder = "/tmp/reckon-probe-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  std::string line = "cd " + folder + " && TMPDIR=" + folder;
  for (const Json& word : command.items()) line += " " + shell_word(word.str());
  // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): each word is quoted.
  FILE* pipe = popen((line + " </dev/null 2>/dev/null").c_str(), "r");
  REQUIRE(pipe != nullptr);
  std::array<char, 4096> buffer{};
  const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), pipe);
  const int status = pclose(pipe);
  CHECK(rmdir(folder.c_str()) == 0);
  return {std::string(buffer.data(), size), WEXITSTATUS(status)};
}

struct Probed : WorkspaceStory {
  Probed() {
    change_kind(R"({"podTemplate": {"activityProbe": {"podExec": {"script": "true"}}},
        "activityRules": [{"config": {"secondsSinceActive": 600}, "effect": {"pauseWorkspace": true}}]})"_json);
  }

  void begin_probe() {
    start_pod();
    settle();
    REQUIRE(open().size() == 1);
    began = now;
  }
  void report(std::string_view output, int exit_code = 0) {
    finish_probe({.code = 200,
                  .result = Json::object({{"startedMs", unix_millis(began)},
                                          {"endedMs", unix_millis(now)},
                                          {"output", output},
                                          {"exitCode", exit_code}})});
  }
  void refuse_the_pause() {
    cluster.refuse = [](const Effect& effect) {
      return describe(effect) == "patch Workspace/team/ada" ? std::optional(Outcome{.code = 403}) : std::nullopt;
    };
  }
  bool is_paused() const { return object().get("spec.paused").boolean(); }

  Instant began;
};

TEST_CASE_METHOD(Probed, "the wrapper runs any script as it is, and passes on only its file and exit code") {
  const auto [script, output, exit_code] = GENERATE(table<const char*, const char*, int>({
      {"#!/bin/sh\necho noise; printf '{\"has_activity\": true}' >\"$OUTPUT_JSON_PATH\"", R"({"has_activity": true})",
       0},
      {"cat >\"$OUTPUT_JSON_PATH\" <<'EOF'\n$(touch a) `touch b` '; touch c; \" %s \\n $1\nEOF\n",
       "$(touch a) `touch b` '; touch c; \" %s \\n $1\n", 0},
      {"# '; touch escaped; echo '\n# \"; touch escaped; echo \"", "", 0},
      {"echo half >\"$OUTPUT_JSON_PATH\"; exit 3", "", 3},
      {"--help", "", 127},
  }));
  change_kind(Json().with_path("podTemplate.activityProbe.podExec.script", script));
  begin_probe();
  const auto ran = run_command(open()[0].body["command"]);
  CHECK(ran.first == output);
  CHECK(ran.second == exit_code);
}

TEST_CASE_METHOD(Probed, "only a probe that succeeds and finds it idle pauses a Workspace") {
  const auto [output, exit_code, result, pauses] = GENERATE(table<const char*, int, const char*, bool>({
      {long_idle, 0, "Success", true},
      {"", 0, "Success", false},
      {R"({"has_activity": true, "last_activity": "2020-01-01T00:00:00Z"})", 0, "Success", false},
      {R"({"has_activity": false})", 0, "Success", false},
      {long_idle, 1, "Failure", false},
      {R"({"last_activity": "yesterday"})", 0, "Failure", false},
      {"{oops", 0, "Failure", false},
  }));
  begin_probe();
  report(output, exit_code);
  settle();
  CHECK(status().get("activity.lastProbe.result") == result);
  CHECK(is_paused() == pauses);
  if (!pauses) CHECK(last().wake == began + (Json(result) == "Success" ? 3600s : 300s));
}

TEST_CASE_METHOD(Probed, "a rule that exempts the namespace, or a short run, prevents the pause") {
  cluster.put(Key("Namespace/team"), R"({"metadata": {"labels": {"tier": "gold"}}})"_json);
  change_kind(parse_json(GENERATE(
      R"({"activityRules": [{"config": {"secondsSinceActive": 1, "minRunningSeconds": 60}, "effect": {"pauseWorkspace": true}}]})",
      R"({"activityRules": [{"match": {"matchNamespace": {"selector": {"matchLabels": {"tier": "gold"}}}}, "effect": {"pauseWorkspace": false}},
                            {"config": {"secondsSinceActive": 1}, "effect": {"pauseWorkspace": true}}]})")));
  begin_probe();
  report(long_idle);
  settle();
  CHECK_FALSE(is_paused());
}

TEST_CASE_METHOD(Probed, "a slow probe is not doubled, and says nothing of a later run") {
  begin_probe();
  CHECK(wait(2h).empty());
  start_pod(R"({"phase": "Pending"})"_json);
  start_pod();
  settle();
  report(long_idle);
  settle();
  CHECK_FALSE(is_paused());
  CHECK_FALSE(status().get("activity.lastProbe"));
}

TEST_CASE_METHOD(Probed, "a pause that was decided is completed after a restart") {
  begin_probe();
  report(long_idle);
  decide();
  if (GENERATE(false, true)) {
    succeed();
    decide();
  }
  fail({});  // As a restart reports what was open.
  now += 2h;
  settle();
  CHECK(is_paused());
}

TEST_CASE_METHOD(Probed, "a pause that was refused is dropped when its grounds are") {
  refuse_the_pause();
  begin_probe();
  report(long_idle);
  wait(1h);
  SECTION("the user is back") {
    began = now;
    report(R"({"has_activity": true})");
  }
  SECTION("the rule is gone") { change_kind(R"({"activityRules": null})"_json); }
  cluster.refuse = nullptr;
  wait(10min);
  CHECK_FALSE(is_paused());
}

}  // namespace
}  // namespace reckon
