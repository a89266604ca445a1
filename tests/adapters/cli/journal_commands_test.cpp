#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>

#include "actors/common/names.hpp"
#include "adapters/cli/export_command.hpp"
#include "adapters/cli/log_command.hpp"
#include "adapters/cli/replay_command.hpp"
#include "adapters/cli/terminal.hpp"
#include "tests/replay/toy_decider.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

struct Run {
  int status = 0;
  std::string out;
  std::string errors;
};

Run run_replay(const ReplayOptions& options, Decider decide = greet) {
  std::ostringstream out;
  std::ostringstream errors;
  Console console(out, errors);
  const int status = replay_command(options, toy_kinds(decide), console);
  return {status, out.str(), errors.str()};
}

int run_log(const LogOptions& options, std::ostream& out, std::ostream& errors) {
  Console console(out, errors);
  return log_command(options, console);
}

Run run_log(const std::string& path, const std::string& object, bool json = false) {
  std::ostringstream out;
  std::ostringstream errors;
  LogOptions options{.source = {.source = path, .json = json}};
  if (!object.empty()) options.object = {object};
  const int status = run_log(options, out, errors);
  return {status, out.str(), errors.str()};
}

void greet_otherwise(const View& view, Plan& plan) {
  greet(view, plan);
  plan.because("goodbye");
}

}  // namespace

TEST_CASE("replay exits 0 with its counts when every decision is identical") {
  const ToyDirectory directory;
  write_toy_story(directory);
  const Run text = run_replay({{directory.path()}});
  CHECK(text.status == 0);
  CHECK(text.out == "Replayed 2 decisions from 5 records: identical.\n");
  CHECK(parse_json(run_replay({{.source = directory.path(), .json = true}, "tOY/b"}).out) ==
        R"({"records": 2, "decisions": 1, "diverged": 0})"_json);
}

TEST_CASE("replay exits 1 and shows the first difference") {
  const ToyDirectory directory;
  write_toy_story(directory);
  const Run text = run_replay({{directory.path()}}, greet_otherwise);
  CHECK(text.status == 1);
  CHECK(text.out == R"(Replayed 2 decisions from 5 records: 2 diverged.

No running pod would restart.

Differences within reckon:
  Toy reason: 2 decisions of 2 objects
    #3 Toy/team/a  reason: "hello" -> "goodbye"
    #5 Toy/b  reason: "hello" -> "goodbye"

The first difference:
  seq       3
  object    Toy/team/a
  time      2023-11-14T22:13:20.000Z
  field     /reason
  recorded  "hello"
  replayed  "goodbye"
)");
  const Run json = run_replay({{.source = directory.path(), .json = true}}, greet_otherwise);
  CHECK(json.status == 1);
  CHECK(parse_json(json.out)["fields"].at(0)["objects"] == R"(["Toy/b", "Toy/team/a"])"_json);
  CHECK(parse_json(json.out).with("fields", {}) ==
        R"({"records": 5, "decisions": 2, "diverged": 2, "restarts": [], "first": {
      "seq": 3, "object": "Toy/team/a", "time": "2023-11-14T22:13:20.000000Z", "field": "/reason",
      "recorded": "hello", "replayed": "goodbye"}})"_json);
}

TEST_CASE("replay stops at one decision, and refuses what is no decision or no setting") {
  const ToyDirectory directory;
  write_toy_story(directory);
  const SourceOptions source{directory.path()};
  const Run one = run_replay({.source = source, .stop_at = "5"}, greet_otherwise);
  CHECK(one.status == 1);
  CHECK_THAT(one.out, Contains("Decision #5 of Toy/b") && Contains("#4 observation") && Contains("gdb -ex run --args"));
  CHECK_THAT(run_replay({.source = source, .stop_at = "4"}).errors, Contains("not a decision; it led to #5"));
  CHECK_THAT(run_replay({.source = source, .stop_at = "6"}).errors, Contains("no such record"));
  CHECK_THAT(run_replay({.source = source, .settings = {"use-istio=perhaps"}}).errors, Contains("true or false"));
  CHECK_THAT(run_replay({.source = source, .settings = {"istio=1"}}).errors, Contains("is not one of use-istio"));
  CHECK(run_replay({.source = source, .settings = {"use-istio"}}).status == 2);
}

TEST_CASE("export writes a capture that replays, and leaves no file when it fails") {
  const ToyDirectory directory;
  write_toy_story(directory);
  const std::string path = directory.path() + "/toy.jsonl.zst";
  std::ostringstream out;
  Console console(out, out);
  CHECK(export_command({.source = {directory.path()}, .output = path, .objects = {"toy/absent"}}, console) == 2);
  CHECK_FALSE(path_exists(path));
  CHECK(export_command({.source = {.source = directory.path(), .ns = "team"}, .output = path}, console) == 0);
  CHECK(read_small_file(path).value_or("").starts_with("\x28\xB5\x2F\xFD"));
  CHECK(run_replay({{path}}).out == "Replayed 1 decision from 3 records: identical.\n");
}

TEST_CASE("both commands exit 2 with one line that names the cause") {
  struct Mistake {
    const char* below;
    const char* object;
    const char* message;
  };
  const Mistake mistake =
      GENERATE(Mistake{"/absent", "", "No such file or directory"}, Mistake{"/..", "", "holds no reckon journal"},
               Mistake{"/journal/CURRENT", "", "neither a data directory nor"},
               Mistake{"", "Toy", "no records of object Toy"}, Mistake{"", "Toy//a", "must be KIND"},
               Mistake{"", "a/b/c/d", "must be KIND"}, Mistake{"", "Toy/team/\n", "no records of Toy team/\\u000a"});
  const ToyDirectory directory;
  write_toy_story(directory);
  const std::string path = directory.path() + mistake.below;
  for (const Run& run : {run_replay({{path}, mistake.object}), run_log(path, mistake.object)}) {
    CHECK(run.status == 2);
    CHECK(run.out.empty());
    CHECK_THAT(run.errors, Contains(mistake.message));
    CHECK(run.errors.find('\n') == run.errors.size() - 1);
  }
}

TEST_CASE("the log in JSON has a line for each record, with every field") {
  const ToyDirectory directory;
  write_toy_story(directory);
  const auto lines_of = [&](const char* object) {
    std::istringstream out(run_log(directory.path(), object, true).out);
    Items lines;
    for (std::string line; std::getline(out, line);) lines.push_back(parse_json(line));
    return lines;
  };
  const Items lines = lines_of("");
  REQUIRE(lines.size() == 5);
  CHECK(lines[0] == R"({"seq": 1, "time": "2023-11-14T22:13:20.000000Z", "type": "start", "object": "", "causes": [],
                        "topic": "", "body": {"settings": {"greeting": "hello"}}, "note": null})"_json);
  CHECK(lines[2]["type"] == "decision");
  CHECK(lines[2]["causes"] == "[2]"_json);
  CHECK(lines_of("toy/team/a") == Items{lines[1], lines[2]});
}

TEST_CASE("the log for people tells each record in one harmless line") {
  struct Line {
    RecordType type;
    const char* body;
    const char* note;
    const char* text;
  };
  const Line line = GENERATE(
      Line{RecordType::observation, "{}", R"({"version": "7", "writer": {"manager": "a\u001b[2J\nb"}})",
           R"(observation  Toy/a  version 7, last written by a\u001b[2J\u000ab)"},
      Line{RecordType::decision,
           R"({"made": {"reason": "Starting", "effects": [{"verb": "create", "target": "Pod/n/p"}]}})", "null",
           "decision     Toy/a  Starting => create Pod/n/p"},
      Line{RecordType::decision, R"({"made": {"reason": "Idle", "effects": [{"verb": "fetch", "slot": "probe"}]}})",
           R"({"withheld": true})", "decision     Toy/a  Idle => not performed: fetch probe"},
      Line{RecordType::outcome, R"({"verb": "patch", "target": "Pod/n/p", "code": 409, "reason": "Conflict"})", "null",
           "outcome      Toy/a  patch Pod/n/p: 409 Conflict"},
      Line{RecordType::message, "null", "null", "message      Toy/a  no longer says toys"});
  const ToyDirectory directory;
  Journal journal = directory.open();
  append_start(journal);
  append(journal, {.type = line.type,
                   .object = Key("Toy/a"),
                   .topic = "toys",
                   .causes = {Seq{1}},
                   .body = parse_json(line.body),
                   .note = parse_json(line.note)});
  CHECK(run_log(directory.path(), "Toy/a").out ==
        std::string("2  2023-11-14T22:13:20.000Z  ") + line.text + "  (after 1)\n");
}

TEST_CASE("a closed pipe ends the log quietly, but a full disk is an error") {
  const ToyDirectory directory;
  write_toy_story(directory);
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  std::ofstream pipe("/dev/fd/" + std::to_string(ends[1]));
  REQUIRE(pipe.is_open());
  for (const int end : ends) ::close(end);
  std::ostringstream errors;
  CHECK(run_log({{directory.path()}}, pipe, errors) == 0);
  CHECK(errors.str().empty());

  std::ofstream full("/dev/full");
  CHECK(run_log({{directory.path()}}, full, errors) == 2);
  CHECK_THAT(errors.str(), Contains("No space left on device"));
}

TEST_CASE("text for a terminal keeps its letters and loses its controls") {
  CHECK(printable("naïve 日本 🙂") == "naïve 日本 🙂");
  CHECK(printable("\x7f\u009b\u2028") == R"(\u007f\u009b\u2028)");
  CHECK(printable("a\x9b") == "a\uFFFD");
  CHECK(abridged("aé", 2) == "a...");
  CHECK(abridged("aé", 3) == "aé");
}

}  // namespace reckon
