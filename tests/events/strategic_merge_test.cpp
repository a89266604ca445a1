#include "events/strategic_merge.hpp"

#include "tests/support/catch.hpp"

namespace reckon {
namespace {

Json patched(const char* original, const char* patch) {
  const MergeKeys keys = {{"list", "id"}, {"list.inner", "id"}, {"set", ""}};
  return apply_strategic_merge(parse_json(original), parse_json(patch), keys);
}

TEST_CASE("a strategic merge gives what Kubernetes gives") {
  const auto [claim, original, patch, result] = GENERATE(table<const char*, const char*, const char*, const char*>({
      {"objects merge, and null removes", R"({"a":{"b":1,"c":2}})", R"({"a":{"b":null,"d":3},"e":{"f":null}})",
       R"({"a":{"c":2,"d":3},"e":{}})"},
      {"a list without a key is replaced", R"({"other":[{"id":1}]})", R"({"other":[{"id":2}]})",
       R"({"other":[{"id":2}]})"},
      {"new items come first", R"({"list":[{"id":1},{"id":2}]})", R"({"list":[{"id":3}]})",
       R"({"list":[{"id":3},{"id":1},{"id":2}]})"},
      {"a changed item keeps its place", R"({"list":[{"id":1},{"id":2,"a":1},{"id":3}]})",
       R"({"list":[{"id":2,"b":2},{"id":4}]})", R"({"list":[{"id":1},{"id":2,"a":1,"b":2},{"id":4},{"id":3}]})"},
      {"the patch's order wins", R"({"list":[{"id":1},{"id":2}]})", R"({"list":[{"id":2},{"id":1}]})",
       R"({"list":[{"id":2},{"id":1}]})"},
      {"lists inside items merge", R"({"list":[{"id":1,"inner":[{"id":1}]}]})",
       R"({"list":[{"id":1,"inner":[{"id":2}]}]})", R"({"list":[{"id":1,"inner":[{"id":2},{"id":1}]}]})"},
      {"an empty list changes nothing", R"({"list":[{"id":1}]})", R"({"list":[]})", R"({"list":[{"id":1}]})"},
      {"an item is deleted", R"({"list":[{"id":1},{"id":2}]})", R"({"list":[{"id":1,"$patch":"delete"}]})",
       R"({"list":[{"id":2}]})"},
      {"a list is replaced", R"({"list":[{"id":1}]})", R"({"list":[{"id":2},{"$patch":"replace"}]})",
       R"({"list":[{"id":2}]})"},
      {"an object is replaced or emptied", R"({"a":{"b":1},"c":{"d":1}})",
       R"({"a":{"$patch":"replace","e":2},"c":{"$patch":"delete"}})", R"({"a":{"e":2},"c":{}})"},
      {"a directive with no original is left out", "{}", R"({"a":{"$patch":"delete"},"list":[{"$patch":"replace"}]})",
       R"({"list":[]})"},
      {"only retained members stay", R"({"a":{"b":1,"c":2}})", R"({"a":{"$retainKeys":["c","d"],"d":3}})",
       R"({"a":{"c":2,"d":3}})"},
      {"a set gains and loses", R"({"set":["a","b"]})", R"({"set":["b","c"],"$deleteFromPrimitiveList/set":["a"]})",
       R"({"set":["b","c"]})"},
      {"an order is set", R"({"list":[{"id":1},{"id":2}]})",
       R"({"$setElementOrder/list":[{"id":2},{"id":1},{"id":3}],"list":[{"id":3}]})",
       R"({"list":[{"id":2},{"id":1},{"id":3}]})"},
  }));
  INFO(claim);
  CHECK(patched(original, patch) == parse_json(result));
}

TEST_CASE("a malformed strategic merge patch is refused, naming the place") {
  const auto [patch, message] = GENERATE(table<const char*, const char*>({
      {"[]", "must be an object"},
      {R"({"list":[{"a":1}]})", "list: every item needs the merge key id"},
      {R"({"list":[{"$patch":"delete"}]})", "list: every item needs the merge key id"},
      {R"({"a":{"$patch":"merge"}})", R"(a: $patch must be replace or delete, not "merge")"},
      {R"({"a":{"$retainKeys":["b"],"c":1}})", R"(a: $retainKeys leaves out "c")"},
      {R"({"$setElementOrder/list":1})", "must be a list"},
  }));
  CHECK_THROWS_WITH(patched(R"({"a":{},"list":[{"id":1}]})", patch), Contains(message));
}

}  // namespace
}  // namespace reckon
