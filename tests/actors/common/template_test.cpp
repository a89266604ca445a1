#include "actors/common/template/template.hpp"

#include <fstream>
#include <optional>

#include "tests/support/catch.hpp"

namespace reckon {
namespace {

using namespace tmpl;

Value disk(const std::string& device) {
  const auto partition = [device](Arguments a) { return Value(device + std::to_string(a[0].integer())); };
  return {Fields{{"Device", Value(device)},
                 {"Size", Value(std::int64_t{8})},
                 {"Partition", Value(Function{{int_type}, false, partition})},
                 {"Kind", Value(Function{{}, false, [](Arguments) { return Value("disk"); }})}},
          "main.Disk"};
}

// The data and functions here are those that Go was given for go_templates.jsonl.
Value sample_data() {
  Value data = Value::from_json(R"({
    "s": "text", "n": 3, "zero": 0, "f": 1.5, "yes": true, "no": false, "null": null, "empty": "", "größe": "é世界",
    "list": [1, "two", 3.5, null], "nums": [10, 20, 30], "none": [], "bare": {},
    "map": {"b": 2, "a": 1, "C": {"deep": ["x", "y"]}}})"_json);
  data.dict()["disk"] = disk("/dev/sda");
  data.dict()["other"] = disk("/dev/sdb");
  data.dict()["labels"] = Value(Dict{{"team", Value("blue")}}, string_dict_type);
  const auto add = [](Arguments a) { return Value(a[0].integer() + a[1].integer()); };
  data.dict()["add"] = Value(Function{{int_type, int_type}, false, add});
  return data;
}

Value join(Arguments arguments) {
  std::string text;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    if (i > 1) text += arguments[0].string();
    text += arguments[i].string();
  }
  return Value(text);
}

Value set(Arguments arguments) {
  arguments[0].dict()[arguments[1].string()] = arguments[2];
  return Value("");
}

const Functions& sample_functions() {
  static const Functions functions = {
      {"port", {{{Kind::string, "main.Port"}}, false, [](Arguments a) { return Value("/" + a[0].string()); }}},
      {"half", {{float_type}, false, [](Arguments a) { return Value(a[0].real() / 2); }}},
      {"twice", {{int_type}, false, [](Arguments a) { return Value(a[0].integer() * 2); }}},
      {"flip", {{bool_type}, false, [](Arguments a) { return Value(!a[0].boolean()); }}},
      {"join", {{string_type, string_type}, true, join}},
      {"count", {{list_type}, false, [](Arguments a) { return Value(std::ssize(a[0].list())); }}},
      {"div", {{float_type, float_type}, false, [](Arguments a) { return Value(a[0].real() / a[1].real()); }}},
      {"set", {{dict_type, string_type, any_type}, false, set}},
      {"fail", {{}, false, [](Arguments) -> Value { throw Failure("as asked"); }}},
  };
  return functions;
}

// The case as Go's results are recorded, but with our own.
Json rerun(const Json& recorded) {
  const Json given = Json::object({{"template", recorded["template"]}, {"strict", recorded["strict"]}});
  std::optional<Template> parsed;
  try {
    parsed.emplace(recorded["template"].str(), sample_functions(), "main");
    const MissingKey missing_key = recorded["strict"] ? MissingKey::error : MissingKey::no_value;
    return given.with("output", parsed->render(sample_data(), missing_key));
  } catch (const TemplateError& error) {
    return given.with("fails", parsed ? "render" : "parse").with("line", recorded["line"] ? error.line() : Json());
  }
}

std::string error_of(const std::string& source, const Value& data = sample_data()) {
  try {
    return "no error, but " + Template(source, sample_functions()).render(data, MissingKey::error).substr(0, 100);
  } catch (const TemplateError& error) {
    return error.what();
  }
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST_CASE("templates render and fail as they do in Go 1.26") {
  std::ifstream file("tests/actors/common/go_templates.jsonl");
  int cases = 0;
  for (std::string line; std::getline(file, line); ++cases) {
    const Json recorded = parse_json(line);
    CHECK(rerun(recorded) == recorded);
  }
  CHECK(cases > 500);
}

TEST_CASE("a template's error names its line and cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"a\n{{ upper 1 }}", R"(line 2: there is no function "upper")"},
      {"\n{{ if 1 }}\n\n", "line 2: a block is never closed with {{end}}"},
      {"{{ 1\n\n", "line 1: an action is never closed with }}"},
      {"{{ $x }}", R"(line 1: the variable "$x" is not declared)"},
      {"{{ 'ab' }}", R"(line 1: the constant "'ab'" is malformed or too large)"},
      {"{{ \x1b }}", R"(line 1: the character "\x1b" is out of place)"},
      {"{{ twice }}", "line 1: twice takes 1 argument, not 0"},
      {"{{ twice .s }}", "line 1: argument 1 of twice must be of type int, but is a value of type string"},
      {"{{ .absent }}", R"(line 1: the map has no key "absent")"},
      {"{{ .disk.Colour }}", R"(line 1: the field "Colour" cannot be taken from a value of type main.Disk)"},
      {"{{ lt 1 1.5 }}", "line 1: lt: a value of type int cannot be compared with a value of type float64"},
      {"{{ print\n1\nfail }}", "line 3: fail: as asked"},
  };
  for (const auto& [source, message] : cases) CHECK(error_of(source) == message);
  CHECK(TemplateError(12, "a: b").cause() == "a: b");
}

TEST_CASE("a template that would grow or run without bound is refused") {
  const std::pair<std::string, const char*> cases[] = {
      {std::string(max_source_bytes + 1, 'a'), "longer than"},
      {"{{range 9223372036854775807}}{{end}}", "steps"},
      {"{{range 5000}}" + std::string(1000, 'a') + "{{end}}", "grows past"},
      {R"({{$s := "a"}}{{range 64}}{{$s = print $s $s}}{{end}})", "steps"},
      {R"({{$s := printf "%1000000s" ""}}{{range 1000}}{{if eq $s $s}}{{end}}{{end}})", "steps"},
      {R"({{printf "%1000000v" .}})", "grows past"},
      {R"({{define "a"}}{{template "a"}}{{end}}{{template "a"}})", "nested more than"},
      {"{{" + repeated("(", 100'000) + "}}", "nested more than"},
      {repeated("{{if 1}}", 100'000), "nested more than"},
  };
  for (const auto& [source, cause] : cases) {
    INFO(source.substr(0, 80));
    CHECK_THAT(error_of(source), Contains(cause));
  }
}

TEST_CASE("a map that holds itself cannot be printed") {
  const Value data{Dict()};
  CHECK_THAT(error_of(R"({{set . "self" .}}{{.}})", data), Contains("nested more than"));
  data.dict().clear();
}

TEST_CASE("a template may reach its limits, and a chain of else-ifs is not nesting") {
  CHECK(Template(std::string(max_source_bytes, 'a')).render().size() == max_source_bytes);
  CHECK(Template(repeated("{{if 1}}", max_depth) + "a" + repeated("{{end}}", max_depth)).render() == "a");
  CHECK(Template("{{if 0}}" + repeated("{{else if 0}}", 2000) + "{{else}}a{{end}}").render() == "a");
}

TEST_CASE("a given function replaces the built-in one of its name") {
  const Functions functions = {{"or", {{any_type}, true, [](Arguments a) { return Value(std::ssize(a)); }}}};
  CHECK(Template("{{or 7 8 9}}", functions).render() == "3");
}

TEST_CASE("a template outlives its source and renders more than once") {
  const Template greeting(std::string("{{$who := .}}hello, {{$who}}"));
  CHECK(greeting.render(Value("a")) == "hello, a");
  CHECK(greeting.render() == "hello, <no value>");
}

}  // namespace
}  // namespace reckon
