#include "actors/workflow_template/render.hpp"

#include <fstream>
#include <set>

#include "actors/common/template/sprig/sprig.hpp"
#include "actors/common/template/template.hpp"
#include "actors/workflow_template/text.hpp"
#include "tests/support/catch.hpp"

namespace reckon::workflow_template {
namespace {

Json without_ids(const Json& status) {
  Items tasks;
  for (const Json& task : status["tasks"].items()) {
    Items actions;
    for (const Json& action : task["actions"].items()) actions.push_back(action.with("id", {}));
    tasks.push_back(task.with("id", {}).with("actions", actions));
  }
  return status.with("tasks", tasks);
}

// The case as Go's results are recorded, but with our own. A `bare` one has no Hardware and no references.
Json rerun(const Json& recorded, const Json& data) {
  const Json given = recorded.with("output", {}).with("status", {}).with("fails", {});
  const Json source = recorded["text"].or_else(recorded["boot"]).or_else(recorded["workflow"]);
  const Json machine = recorded["bare"] ? Json() : data;
  const Inputs inputs{source.str(), data["hardwareMap"], machine["hardware"], machine["references"], "seed"};
  if (recorded["workflow"]) {
    const Rendered rendered = render(inputs);
    return rendered.error.empty() ? given.with("status", without_ids(rendered.status)) : given.with("fails", true);
  }
  try {
    return given.with("output",
                      recorded["boot"] ? boot_action_text(inputs.text, inputs.hardware) : workflow_text(inputs));
  } catch (const std::runtime_error&) {
    return given.with("fails", true);
  }
}

std::string error_of(const std::string& text) { return render({.text = text}).error; }
std::string with_action(const std::string& action) {
  return "name: n\ntasks:\n- name: t\n  worker: w\n  actions:\n  - " + action;
}

TEST_CASE("templates render and fail as they do with Go 1.26, Sprig 3.3 and Tinkerbell 0.25") {
  std::ifstream file("tests/actors/workflow_template/go_results.jsonl");
  std::string line;
  REQUIRE(std::getline(file, line));
  const Json data = parse_json(line);
  int cases = 0;
  for (; std::getline(file, line); ++cases) {
    const Json recorded = parse_json(line);
    CHECK(rerun(recorded, data) == recorded);
  }
  CHECK(cases > 1000);
}

TEST_CASE("an error names its stage, line and cause") {
  const std::pair<std::string, const char*> cases[] = {
      {"\n{{ .device }}", R"(in the template, line 2: the map has no key "device")"},
      {"{{ if false }}{{ env `HOME` }}{{ end }}", R"(in the template, line 1: there is no function "env")"},
      {"{{ randInt 1 9 }}",
       "in the template, line 1: randInt: reckon does not have this function, since its result is random"},
      {R"({{ fail "no\ndisk" }})", R"(in the template, line 1: fail: "no\ndisk")"},
      {"{{ netmaskToPrefixLength `wide` }}", R"(netmaskToPrefixLength: "wide" is not an IPv4 netmask)"},
      {"{{ regexFind `(` `` }}", R"(regexFind: the pattern "(" is malformed: missing ))"},
      {"name: [a\nb: c", "in the rendered YAML, line 2: did not find expected ',' or ']'"},
      {"name: n", "line 1: the template has no tasks"},
      {with_action("{name: a, image: i, timeout: soon}"), R"(line 6: timeout must be an unquoted number)"},
      {with_action("{name: a, image: i, command: ls}"), R"(line 6: command must be a list, but is "ls")"},
      {with_action("{name: a, image: Wipe}"), R"(line 6: the image "Wipe" of the action "a" is invalid)"},
      {with_action("{name: a, image: i}\n  - {name: a, image: i}"), R"(line 7: two actions of one task are named "a")"},
      {with_action("{name: a, name: b}"), R"(line 6: the key "name" is repeated)"},
  };
  for (const auto& [text, cause] : cases) CHECK_THAT(error_of(text), Contains(cause));
}

TEST_CASE("a function that we lack does no harm in a branch that does not run") {
  CHECK(error_of(with_action("{name: a, image: i} {{ if false }}{{ genCA `a` 1 }}{{ end }}")).empty());
}

TEST_CASE("ids are distinct ULIDs that follow from the seed") {
  const std::string text = with_action("{name: a, image: i}\n  - {name: b, image: i}");
  std::set<std::string> ids;
  for (const char* seed : {"one", "two", "one"}) {
    const Json task = render({.text = text, .id_seed = seed}).status["tasks"].at(0);
    for (const Json& owner : {task, task["actions"].at(0), task["actions"].at(1)}) ids.insert(owner["id"].string());
  }
  CHECK(ids.size() == 6);
  for (const std::string& id : ids) CHECK_THAT(id, Catch::Matches("[0-7][0-9A-HJKMNP-TV-Z]{25}"));
}

TEST_CASE("no function lets a template grow or run without bound") {
  const std::string wide = "{{$w := list 1}}{{range 60}}{{$w = list $w $w}}{{end}}";  // 2^60 items, were they copied.
  const std::string loop = "{{$d := dict}}{{$_ := set $d `self` $d}}";
  const std::string laughs = "a: &x [1]{{range 40}}\nk{{.}}: &x [*x, *x]{{end}}";
  const std::pair<std::string, const char*> cases[] = {
      {"{{repeat 262145 `a`}}", "longer than 262144"},
      {"{{repeat 9223372036854775807 `ab`}}", "grows past"},
      {"{{indent 9223372036854775807 `a`}}", "grows past"},
      {"{{indent 100000 (repeat 100000 `\n`)}}", "grows past"},
      {"{{replace `` (repeat 100000 `a`) (repeat 100000 `b`)}}", "grows past"},
      {"{{wrapWith 1 (repeat 100000 `a`) (repeat 100000 `b`)}}", "grows past"},
      {"{{join (repeat 100000 `a`) (until 1000)}}", "grows past"},
      {"{{regexReplaceAll `.+` (repeat 10000 `a`) (repeat 10000 `$0`)}}", "grows past"},
      {"{{regexFindAll `a*b|a` (repeat 100000 `a`) -1}}", "steps"},
      {"{{regexMatch `(a|b){900}c` (repeat 100000 `a`)}}", "steps"},
      {"{{regexMatch (repeat 10000 `\\pL`) ``}}", "steps"},
      {"{{until 9223372036854775807}}", "items"},
      {"{{seq -9223372036854775807 9223372036854775807}}", "items"},
      {"{{splitList `` (repeat 1000000 `a`)}}", "items"},
      {"{{$l := list 1}}{{range 64}}{{$l = concat $l $l}}{{end}}", "items"},
      {"{{$s := `a`}}{{range 64}}{{$s = cat $s $s}}{{end}}", "steps"},
      {"{{$l := list}}{{range 100000}}{{$l = append $l 1}}{{end}}", "steps"},
      {"{{$l := list}}{{range 1000000}}{{$l = list $l}}{{end}}", "steps"},
      {"{{uniq (until 100000)}}", "steps"},
      {wide + "{{deepCopy $w}}", "steps"},
      {wide + "{{deepEqual $w $w}}", "steps"},
      {wide + "{{toJson $w}}", "steps"},
      {wide + "{{toYaml $w}}", "grows past"},
      {loop + "{{$d}}", "nested more than"},
      {loop + "{{deepCopy $d}}", "nested more than"},
      {loop + "{{merge $d $d}}", "nested more than"},
      {loop + "{{toJson $d}}", "nested more than"},
      {loop + "{{toYaml $d}}", "nested more than"},
      {"{{fromYaml (repeat 100000 `[`)}}", "nested more than"},
      {"{{$y := `a: &x [1]`}}{{range 40}}{{$y = printf `%s\nk%d: &x [*x, *x]` $y .}}{{end}}{{fromYaml $y}}", "steps"},
      {"{{repeat 100000 `[`}}", "nested more than"},
      {"{{range 1000}}%TAG !t{{.}}! t\n{{end}}---", "directives"},
      {"a: &x {b: c}{{range 40}}\nk{{.}}: &x {<<: [*x, *x]}{{end}}\n<<: *x", "aliases make it larger"},
      {"name: \"{{repeat 100000 `\\'`}}\"", "unknown escape"},
      {laughs, "has no name"},  // Fields that nothing reads are not expanded.
  };
  for (const auto& [text, cause] : cases) {
    INFO(text);
    CHECK_THAT(error_of(text), Contains(cause));
  }
}

TEST_CASE("a rendering leaves its data as it was, even if it made the data hold itself") {
  const tmpl::Value data = tmpl::Value::from_json(R"({"a": 1, "b": 2})"_json);
  const Template changing("{{$_ := set . `self` .}}{{$_ = set . `a` 3}}{{keys (unset . `b`)}}{{.self.a}}",
                          tmpl::sprig_functions());
  CHECK(changing.render(data) == "[a self]3");
  CHECK(Template("{{.}}").render(data) == "map[a:1 b:2]");
}

TEST_CASE("where Go's result is random or mangled, ours is in order and whole") {
  CHECK(workflow_text({.text = "{{$d := dict `c` 1 `a` 2 `b` 3}}{{keys $d}} {{values $d}}"}) == "[a b c] [2 3 1]");
  CHECK(workflow_text({.text = "{{nospace `à é`}} {{initials `Émile Zola`}}"}) == "àé ÉZ");
}

TEST_CASE("a custom boot's media URLs are rendered from the Hardware's spec") {
  const Json hardware = R"({"spec": {"agentID": "m1"}})"_json;
  const auto boot = [](const char* url) {
    return Json::array({R"({"powerAction": "off"})"_json, R"({"virtualMediaAction": {"kind": "CD"}})"_json.with_path(
                                                              "virtualMediaAction.mediaURL", url)});
  };
  CHECK(render_boot_actions(boot("/{{ upper .Hardware.AgentID }}.iso"), hardware).actions == boot("/M1.iso"));
  CHECK(render_boot_actions(boot(""), hardware).actions == boot(""));
  CHECK(render_boot_actions(boot("{{ .Colour }}"), {}).actions == boot("{{ .Colour }}"));
  CHECK_THAT(render_boot_actions(boot("{{ .Colour }}"), hardware).error,
             Contains(R"(action 2, line 1: the field "Colour")"));
  const Items costly(10, boot("{{ range 300000 }}{{ end }}").at(1));
  CHECK_THAT(render_boot_actions(costly, hardware).error, Contains("action 4") && Contains("steps"));
}

}  // namespace
}  // namespace reckon::workflow_template
