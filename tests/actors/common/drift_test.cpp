#include "actors/common/drift.hpp"

#include "actors/common/names.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

struct Row {
  const char* claim;
  const char* live;
  const char* wanted;
  bool satisfied;
};

void check(const Tolerance& tolerance, std::initializer_list<Row> rows) {
  const auto wrapped = [](const char* text) { return Json::object({{"spec", parse_json(text)}}); };
  for (const Row& row : rows) {
    INFO(row.claim);
    CHECK(satisfies(wrapped(row.live), wrapped(row.wanted), "spec", tolerance) == row.satisfied);
  }
}

TEST_CASE("the server's own doing is not drift") {
  check({},
        {
            {"defaults", R"({"a": 1, "dnsPolicy": "ClusterFirst", "ports": [{"port": 80, "protocol": "TCP"}]})",
             R"({"a": 1, "ports": [{"port": 80}]})", true},
            {"another value than the default", R"({"a": 1, "dnsPolicy": "None"})", R"({"a": 1})", false},
            {"a default in place of our value", R"({"protocol": "TCP"})", R"({"protocol": "UDP"})", false},
            {"a false that the server leaves out", R"({"a": 1})", R"({"a": 1, "readOnly": false})", true},
            {"a false that means something", R"({"a": 1})", R"({"a": 1, "allowPrivilegeEscalation": false})", false},
            {"a zero that means something", R"({"a": 1})", R"({"a": 1, "runAsUser": 0})", false},
            {"empty is absent", R"({"a": 1, "affinity": {}, "args": []})", R"({"a": 1, "resources": {"limits": {}}})",
             true},
            {"spellings", R"({"requests": {"cpu": "500m", "memory": "1Gi"}})",
             R"({"requests": {"cpu": 0.5, "memory": "1024Mi"}})", true},
            {"another quantity", R"({"limits": {"memory": "1G"}})", R"({"limits": {"memory": "1Gi"}})", false},
            {"text that only looks like a quantity", R"({"value": "1000m"})", R"({"value": "1"})", false},
            {"a removed field", R"({"a": 1, "b": 2})", R"({"a": 1})", false},
            {"a removed item", R"({"list": [{"a": 1}, {"b": 2}]})", R"({"list": [{"a": 1}]})", false},
            {"a missing item", R"({"list": [{"a": 1}]})", R"({"list": [{"a": 1}, {"b": 2}]})", false},
            {"an empty label is a label", R"({"nodeSelector": {"a": "x"}})",
             R"({"nodeSelector": {"a": "x", "gpu": ""}})", false},
            {"a label named as a default", R"({"nodeSelector": {"a": "x", "protocol": "TCP"}})",
             R"({"nodeSelector": {"a": "x"}})", false},
            {"the last label, empty, is removed", R"({"a": 1, "nodeSelector": {"gpu": ""}})", R"({"a": 1})", false},
            {"the first label, empty, is added", R"({"a": 1})", R"({"a": 1, "nodeSelector": {"gpu": ""}})", false},
            {"all labels, named as defaults, are removed", R"({"a": 1, "selector": {"protocol": "TCP"}})",
             R"({"a": 1})", false},
        });
}

TEST_CASE("additions that nobody claims are not drift, except where they widen a selection") {
  check({.claimed = {}, .any_order = true},
        {
            {"a field", R"({"a": 1, "b": 2})", R"({"a": 1})", true},
            {"a sidecar", R"({"containers": [{"name": "mesh"}, {"name": "main"}]})",
             R"({"containers": [{"name": "main"}]})", true},
            {"a variable", R"({"env": [{"name": "A"}, {"name": "X"}, {"name": "B"}]})",
             R"({"env": [{"name": "A"}, {"name": "B"}]})", true},
            {"an argument", R"({"args": ["a", "x"]})", R"({"args": ["a"]})", false},
            {"a subject", R"({"subjects": [{"name": "a"}, {"name": "x"}]})", R"({"subjects": [{"name": "a"}]})", false},
            {"a selector's label", R"({"selector": {"a": "1", "x": "2"}})", R"({"selector": {"a": "1"}})", false},
            {"a set in another order", R"({"volumes": [{"name": "b"}, {"name": "a"}]})",
             R"({"volumes": [{"name": "a"}, {"name": "b"}]})", true},
            {"a sequence in another order", R"({"env": [{"name": "B"}, {"name": "A"}]})",
             R"({"env": [{"name": "A"}, {"name": "B"}]})", false},
            {"a changed value", R"({"a": 2})", R"({"a": 1})", false},
        });
}

TEST_CASE("an addition is drift if managedFields show that somebody set it") {
  const Json fields = R"({"f:spec": {"f:set": {}, "f:containers": {
      "k:{\"name\":\"main\"}": {".": {}, "f:workingDir": {}}, "k:{\"name\":\"former\"}": {".": {}}}}})"_json;
  const char* wanted = R"({"containers": [{"name": "main"}]})";
  check({.claimed = fields},
        {
            {"a claimed field", R"({"set": 1, "containers": [{"name": "main"}]})", wanted, false},
            {"an unclaimed field", R"({"other": 1, "containers": [{"name": "main", "tty": true}]})", wanted, true},
            {"a claimed field of an item", R"({"containers": [{"name": "main", "workingDir": "/x"}]})", wanted, false},
            {"a claimed item", R"({"containers": [{"name": "main"}, {"name": "former"}]})", wanted, false},
            {"an unclaimed item", R"({"containers": [{"name": "main"}, {"name": "mesh"}]})", wanted, true},
        });
}

TEST_CASE("a derived suffix depends on the owner and the attempt alone") {
  const std::string suffix = derived_suffix("uid", 0);
  CHECK(suffix.size() == 5);
  CHECK(suffix.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") == std::string::npos);
  CHECK(suffix == derived_suffix("uid", 0));
  CHECK(suffix != derived_suffix("uid", 1));
  CHECK(suffix != derived_suffix("other", 0));
}

TEST_CASE("text is abridged between characters") {
  CHECK(abridged("abc", 3) == "abc");
  CHECK(abridged("a€b", 3) == "a...");
}

}  // namespace
}  // namespace reckon
