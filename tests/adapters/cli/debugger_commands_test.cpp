#include <sstream>
#include <thread>

#include "actors/engine/shadow.hpp"
#include "adapters/cli/log_command.hpp"
#include "adapters/cli/plan_command.hpp"
#include "adapters/cli/show_command.hpp"
#include "adapters/cli/stats_command.hpp"
#include "adapters/cli/why_command.hpp"
#include "events/yaml.hpp"
#include "replay/naming.hpp"
#include "tests/replay/notebook_site.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

using Words = std::vector<std::string>;

struct Terminal : NotebookSite {
  // What the command prints, and then its errors.
  template <class Options, class... More>
  std::string print(int (*command)(const Options&, Console&, More...), Options given,
                    const std::decay_t<More>&... more) {
    save();
    std::ostringstream out;
    Console console(out, out);
    console.colour = colour;
    console.now = loop.now();
    given.source.source = directory.path();
    status = command(given, console, more...);
    return out.str();
  }

  Items log(LogOptions given) {
    given.source.json = true;
    std::istringstream out(print(log_command, given, {}));
    Items records;
    for (std::string line; std::getline(out, line);) records.push_back(parse_json(line));
    return records;
  }

  std::string last_seq() {
    save();
    return std::to_string(number(journal.last()));
  }

  bool colour = false;
  int status = 0;
};

std::set<std::string> values_of(const Items& records, std::string_view path) {
  std::set<std::string> values;
  for (const Json& record : records) values.insert(record.get(path).string());
  return values;
}

TEST_CASE_METHOD(Terminal, "objects are named as kubectl names them") {
  cluster.put(Key("Workspace/team/bob"), samples::workspace());
  cluster.put(Key("Workspace/other/bob"), samples::workspace());
  const JournalReader& source = history().reader();
  for (const Words& words : {Words{"Workspace/team/ada"},
                             {"workspace/ada"},
                             {"WORKSPACES", "ada"},
                             {"WS/Team/ADA"},
                             {"ws", "team/ada"},
                             {"workspaces.kubeflow.org/ada"},
                             {"workspace.v1beta1.kubeflow.org", "ada"},
                             {"ada"}})
    CHECK(find_object(source, words) == ada);
  CHECK(find_object(source, {"sts", std::string(stateful_set.name())}, "team") == stateful_set);
  CHECK(find_object(source, {"ws/bob"}, "other") == Key("Workspace/other/bob"));
  CHECK(find_object(source, {"workspacekinds/lab"}, "team") == kind);
  CHECK_THROWS_WITH(find_object(source, {"ws/bob"}), Contains("Workspace/other/bob, Workspace/team/bob"));
  CHECK_THROWS_WITH(find_object(source, {"ws/adda"}), Contains("did you mean Workspace/team/ada?"));
  CHECK_THROWS_WITH(find_object(source, {"ws/ada"}, "other"), Contains("did you mean Workspace/team/ada?"));
  CHECK_THROWS_WITH(find_object(source, {"svc/lab"}), Contains("did you mean WorkspaceKind/lab?"));
  CHECK_THROWS_WITH(find_object(source, {"ws/team/ada"}, "other"), Contains("not in the namespace other"));
  CHECK_THROWS_WITH(find_object(source, {"toy/ada"}), Contains("StatefulSet, Workspace"));
}

TEST_CASE_METHOD(Terminal, "a plan gives the all-clear only when no object is unfinished") {
  CHECK_THAT(print(plan_command, PlanOptions{}), Contains("There is no plan"));
  stop();
  options.settings = options.settings.with(dry_run_setting, true);
  start();
  run(1min);
  CHECK_THAT(print(plan_command, PlanOptions{}), Contains("no running pod would restart.") && !Contains("ay follow"));

  cluster.put(Key("Workspace/team/bob"), samples::workspace());
  run(1min);
  CHECK_THAT(print(plan_command, PlanOptions{}), Contains("No running pod would restart, as far as can be told") &&
                                                     Contains("More may follow for 1 object"));
  CHECK(status == 0);
}

TEST_CASE("two kinds of one name are told apart by their group, or by the object's name") {
  const ToyDirectory directory;
  Journal journal = directory.open();
  const Key cleanup("Job/team/cleanup");
  const Key netboot("Job.bmc.tinkerbell.org/team/netboot");
  for (const Key& object : {cleanup, netboot}) append(journal, {.time = toy_epoch, .object = object});
  const JournalReader source = JournalReader::open(directory.path());
  for (const char* name : {"Job.bmc.tinkerbell.org/team/netboot", "jobs.v1alpha1.bmc.tinkerbell.org/netboot",
                           "jobs.bmc/netboot", "job/netboot"})
    CHECK(find_object(source, Words{name}) == netboot);
  CHECK(find_object(source, Words{"jobs.batch/cleanup"}) == cleanup);
  CHECK_FALSE(names_kind("jobs.batch", netboot.kind()));
  CHECK_FALSE(names_kind("jobs.bmc.tinkerbell.org", cleanup.kind()));
}

TEST_CASE("a moment covers all that its text could mean") {
  const ToyDirectory directory;
  Journal journal = directory.open();
  for (const char* time :
       {"2026-03-01T23:50:00Z", "2026-03-02T09:02:11.5Z", "2026-03-02T09:02:40Z", "2026-03-02T09:30:00Z"})
    append(journal, {.time = parse_time(time).value_or(Instant())});
  const JournalReader source = JournalReader::open(directory.path());
  const Instant now = parse_time("2026-03-02T09:35:00Z").value_or(Instant());
  struct Row {
    const char* text;
    std::uint64_t since;
    std::uint64_t until;
  };
  for (const Row& row : {Row{"2", 2, 2},
                         {"#3", 3, 3},
                         {"9:02", 2, 3},
                         {"09:02:11", 2, 2},
                         {"09:02:11.4", 2, 1},
                         {"23:50", 1, 1},
                         {"2026-03-02", 2, 4},
                         {"2026-03-02T10:02:11+01:00", 2, 2},
                         {"2026-03-02 09:02", 2, 3},
                         {"10m", 4, 3},
                         {"1h ago", 2, 1},
                         {"now", 5, 4},
                         {"7d", 1, 0}}) {
    CAPTURE(row.text);
    const Moment moment = find_moment(source, row.text, now);
    CHECK(number(moment.since) == row.since);
    CHECK(number(moment.until) == row.until);
  }
  for (const char* text : {"", "soon", "25:00", "2026-13-01", "99999999999999999999999", "1.5"})
    CHECK_THROWS_WITH(find_moment(source, text, now), Contains("is no moment"));
}

TEST_CASE_METHOD(Terminal, "why leads with the answer, and the cluster's text cannot act on the terminal") {
  set_image("lab:\x1b[2J4");
  start_pod();
  const std::string text = print(why_command, {.object = {"ws", "ada"}});
  CHECK_THAT(text, Catch::StartsWith("The pod of Workspace ada was replaced\n") &&
                       Contains("cause: kubectl-edit changed") && Contains("\nNow: Running since") &&
                       !Contains("\x1b"));
  CHECK(parse_json(print(why_command, {.source = {.json = true}, .object = {"ada"}}))["chain"].at(0)["manager"] ==
        "kubectl-edit");
  colour = true;
  CHECK_THAT(print(why_command, {.object = {"ada"}}), Contains("\x1b[1mThe pod") && !Contains("\x1b[2J"));
  CHECK(status == 0);
}

TEST_CASE_METHOD(Terminal, "a question that cannot be answered is one line that says why") {
  const auto [at, message] = GENERATE(table<std::string, std::string>({{"999999", "the last record is"},
                                                                       {"30d", "before the oldest record"},
                                                                       {"1", "no record of Workspace team/ada by then"},
                                                                       {"x", R"(--at: "x" is no moment)"}}));
  const std::string text = print(why_command, {.object = {"ada"}, .at = at});
  CHECK(status == 2);
  CHECK_THAT(text, Contains(message));
  CHECK(text.find('\n') == text.size() - 1);
}

TEST_CASE_METHOD(Terminal, "show prints YAML of the object and its children as they were") {
  const Json awkward =
      R"({"a": "no", "b": "1", "c": "x: y", "d": "two\nlines", "e": [[1], {}], "f": "# g", "": " "})"_json;
  edit(ada, Json().with_path("spec.extra", awkward), "dashboard");
  const std::string before = last_seq();
  set_image("lab:4");
  const Items pages = parse_yaml_documents(print(show_command, {.object = {"ada"}, .at = before}), "show");
  CHECK(pages.at(0).get("spec.extra") == awkward);
  CHECK(Json(pages).find("kind", "StatefulSet").get("spec.template.spec.containers").at(0)["image"] == "lab:3");
  cluster.remove(ada);
  CHECK(parse_json(print(show_command, {.source = {.json = true}, .object = {"ada"}}))["exists"] == false);
}

TEST_CASE_METHOD(Terminal, "diff tells what changed for the object, its children and what it depends on") {
  const std::string before = last_seq();
  CHECK_THAT(print(diff_command, {.object = {"ada"}, .from = before}), Contains("Nothing changed"));
  set_image("lab:4");
  start_pod();
  CHECK_THAT(print(diff_command, {.object = {"ada"}, .from = before}),
             Contains(R"(spec.template.spec.containers[main].image: "lab:3" -> "lab:4")") && Contains("-0: replaced") &&
                 Contains("What reckon knew of WorkspaceKind lab"));
  edit(ada, R"({"spec": {"paused": true}})"_json, "dashboard");
  CHECK_THAT(print(diff_command, {.object = {"ada"}}), Contains("spec.paused: (none) -> true") && !Contains("lab:4"));
  CHECK_THAT(print(diff_command, {.object = {"ada"}, .from = last_seq(), .to = before}), Contains("is after --to"));
}

TEST_CASE_METHOD(Terminal, "the log's filters combine") {
  using Values = std::set<std::string>;
  const std::string before = last_seq();
  cluster.refuse = [](const Effect& effect) {
    return effect.verb == Verb::create ? std::optional(Outcome{.code = 403}) : std::nullopt;
  };
  cluster.put(Key("Workspace/other/bob"), samples::workspace());
  CHECK(values_of(log({.object = {"ada"}}), "object") == Values{ada.text()});
  CHECK(values_of(log({.object = {"ada"}, .children = true}), "object") ==
        Values{ada.text(), pod.text(), stateful_set.text(), cluster.only("Service").text(),
               "ServiceAccount/team/ws-ada"});
  CHECK(values_of(log({.source = {.ns = "other"}}), "object") == Values{"Workspace/other/bob"});
  CHECK(values_of(log({.kinds = {"pods", "sts"}}), "object") == Values{pod.text(), stateful_set.text()});
  CHECK(values_of(log({.types = {"Timers", "start"}}), "type") == Values{"start", "timer"});
  CHECK(values_of(log({.writes = true}), "type") == Values{"decision", "outcome"});
  CHECK(values_of(log({.failures = true}), "object") == Values{"Workspace/other/bob"});
  CHECK(log({.since = before, .until = before}).size() == 1);
  const Items all = log({.object = {"ada"}, .children = true});
  CHECK(log({.object = {"ada"}, .children = true, .last = "3"}) == Items(all.end() - 3, all.end()));
  CHECK(log({.last = "0"}).empty());
  CHECK_THAT(print(log_command, {.last = "-1"}, {}), Contains("--last must be a whole number"));
  CHECK_THAT(print(log_command, {.types = {"write"}}, {}), Contains("there are start, observation"));
  CHECK_THAT(print(stats_command, {}),
             Contains("No write loops") && Contains("create ServiceAccount/other/ws-bob: 403"));
}

TEST_CASE("--follow prints each record once, across a restart, retention and a new journal") {
  const ToyDirectory directory;
  std::optional<Journal> journal(directory.open());
  Instant time = toy_epoch;
  const auto add_record = [&](const char* name) {
    append(*journal, {.time = time += 24h, .object = Key("Toy", "", name)});
  };
  add_record("old");
  add_record("a");
  const std::vector<std::function<void()>> steps{[] {},
                                                 [&] { add_record("b"); },
                                                 [&] { journal.reset(); },
                                                 [&] {
                                                   journal.emplace(directory.open());
                                                   add_record("c");
                                                 },
                                                 [&] {
                                                   add_record("dropped");
                                                   journal->expire(time += 30 * 24h);
                                                   for (const char* name : {"d", "e"}) add_record(name);
                                                 },
                                                 [&] {
                                                   journal.reset();
                                                   journal.emplace(directory.open({.cluster = "another"}));
                                                   add_record("f");
                                                 }};
  std::size_t done = 0;
  const Pause pause = [&] {
    if (done < steps.size()) steps[done]();
    return done++ < steps.size();
  };
  std::stringstream out;
  std::ostringstream errors;
  Console console(out, errors);
  CHECK(log_command({.source = {.source = directory.path(), .json = true}, .last = "1", .follow = true}, console,
                    pause) == 0);
  Words names;
  for (std::string line; std::getline(out, line);) names.emplace_back(Key(parse_json(line)["object"].str()).name());
  CHECK(names == Words{"a", "b", "c", "d", "e", "f"});
  CHECK_THAT(errors.str(), Contains("retention dropped the records 5 to 5") && Contains("the journal was replaced"));
}

TEST_CASE_METHOD(Terminal, "sensitive records are censored in every command, unless they are asked for") {
  save();
  const Seq plain = on_disk.last();
  edit(ada, R"({"spec": {"podTemplate": {"podMetadata": {"annotations": {"key": "hunter2"}}}}})"_json, "dashboard");
  run(1min);
  for (Fact& record : journal.records) {
    Record marked = *record;
    marked.note = marked.note.with("sensitive", true);
    if (record->seq > plain && (record->object == ada || record->object == stateful_set))
      record = std::make_shared<const Record>(std::move(marked));
  }
  const SourceOptions source{.json = GENERATE(false, true), .include_sensitive = GENERATE(false, true)};
  for (const std::string& text :
       {print(why_command, {.source = source, .object = {"ada"}}),
        print(show_command, {.source = source, .object = {"ada"}}),
        print(diff_command, {.source = source, .object = {"ada"}}),
        source.json ? print(log_command, {.source = source}, {}) : print(why_command, {source, {"ada"}, "", "key"})}) {
    CAPTURE(text);
    CHECK((text.find("hunter2") != std::string::npos) == source.include_sensitive);
    CHECK_THAT(text, !Catch::StartsWith("reckon: "));
  }
  const Json told = parse_json(print(why_command, {.source = {.json = true}, .object = {"ada"}}));
  CHECK_THAT(told.get("standing.reason").string(), Contains("see --include-sensitive"));
}

TEST_CASE("progress shows only on a terminal, after a while, and is cleared before any output") {
  std::ostringstream out;
  Console console(out, out);
  console.progress("Counting", 1, 4);
  CHECK(out.str().empty());
  console.shows_progress = true;
  for (; out.str().empty(); std::this_thread::sleep_for(50ms)) console.progress("Counting", 1, 4);
  console.line("done");
  CHECK(out.str() == "\r\x1b[KCounting: 25%\r\x1b[Kdone\n");
}

}  // namespace
}  // namespace reckon
