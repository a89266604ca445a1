#include "replay/changes.hpp"

#include "tests/support/catch.hpp"

namespace reckon {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const Changes& changes) {
  Lines lines;
  for (const FieldChange& change : changes) lines.push_back(describe(change));
  return lines;
}

TEST_CASE("changes name the smallest fields, and match list items by name") {
  struct Row {
    const char* before;
    const char* after;
    Lines lines;
  };
  const Row row = GENERATE(
      Row{R"({"a": {"b": 1, "c": 2}})", R"({"a": {"b": 1, "d": false}})", {"a.c: 2 -> (none)", "a.d: (none) -> false"}},
      Row{R"({"env": [{"name": "A", "v": 1}]})",
          R"({"env": [{"name": "B"}, {"name": "A", "v": 2}]})",
          {R"(env[B]: (none) -> {"name":"B"})", "env[A].v: 1 -> 2"}},
      Row{R"({"l": [{"id": "a"}, {"id": "b"}]})",
          R"({"l": [{"id": "b"}, {"id": "a"}]})",
          {R"(l: ["a","b"] -> ["b","a"])"}},
      Row{R"({"l": [{"name": "a", "p": 1}, {"name": "a"}]})",
          R"({"l": [{"name": "a", "p": 2}, {"name": "a"}]})",
          {"l[0].p: 1 -> 2"}},
      Row{R"({"args": ["a"]})", R"({"args": ["b"]})", {R"(args: ["a"] -> ["b"])"}},
      Row{R"({"a": {}, "b": []})", "{}", {}},
      Row{R"({"metadata": {"generation": 1}})",
          R"({"metadata": {"generation": 2, "annotations": {"reckon/stamp": "x"}, "labels": {"a.b/c": ""}}})",
          {R"(metadata.labels["a.b/c"]: (none) -> "")"}});
  CHECK(lines_of(object_changes(parse_json(row.before), parse_json(row.after))) == row.lines);
}

TEST_CASE("a field is any run of a path's parts, also inside what was added whole") {
  const Changes changes = changes_between(R"({"metadata": {}})"_json, R"({"metadata": {"labels": {"a.b/c": "d"}},
      "spec": {"containers": [{"name": "main", "image": "x", "imagePullPolicy": "Always"}]}})"_json);
  for (const char* field : {"image", "containers.image", "containers[main].image", "{.spec.containers[0].image}"})
    CHECK(changes_to(field, changes) == Changes{{"spec.containers[main].image", {}, "x"}});
  for (const char* field : {"metadata.labels", "labels.a.b/c", R"(labels.a\.b/c)", "labels['a.b/c']"})
    CHECK(changes_to(field, changes).size() == 1);
  for (const char* field : {"imag", "containers[side].image", "status", "[", "spec[]]"})
    CHECK(changes_to(field, changes).empty());
}

}  // namespace
}  // namespace reckon
