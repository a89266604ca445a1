#include "events/selector.hpp"

#include "events/label_syntax.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

TEST_CASE("a selector matches, does not match or is invalid") {
  const Json labels = R"({"team": "blue", "blank": ""})"_json;
  const Json cases = R"([
    [{}, true],
    [null, false],
    [{"matchLabels": {"team": "blue", "blank": ""}}, true],
    [{"matchLabels": {"team": "red"}}, false],
    [{"matchLabels": {"absent": ""}}, false],
    [{"matchExpressions": [{"key": "team", "operator": "In", "values": ["red", "blue"]}]}, true],
    [{"matchExpressions": [{"key": "absent", "operator": "In", "values": [""]}]}, false],
    [{"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["blue"]}]}, false],
    [{"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["red"]}]}, true],
    [{"matchExpressions": [{"key": "absent", "operator": "NotIn", "values": ["red"]}]}, true],
    [{"matchExpressions": [{"key": "blank", "operator": "Exists"}]}, true],
    [{"matchExpressions": [{"key": "blank", "operator": "DoesNotExist", "values": []}]}, false],
    [{"matchLabels": {"team": "red"}, "matchExpressions": [{"key": "team", "operator": "Exists"}]}, false],
    [{"matchLabels": {"a b": "c"}}, null],
    [{"matchLabels": {"a": "b c"}}, null],
    [{"matchExpressions": [{"key": "team", "operator": "In"}]}, null],
    [{"matchExpressions": [{"key": "team", "operator": "In", "values": ["blue", "b c"]}]}, null],
    [{"matchExpressions": [{"key": "team", "operator": "Exists", "values": ["blue"]}]}, null],
    [{"matchExpressions": [{"key": "", "operator": "Exists"}]}, null],
    [{"matchLabels": {"team": "red"}, "matchExpressions": [{"key": "n", "operator": "Gt", "values": ["1"]}]}, null]
  ])"_json;
  for (const Json& row : cases.items()) {
    INFO(row.dump());
    const std::optional<bool> result = selector_matches(row.at(0), labels);
    CHECK((result ? Json(*result) : Json()) == row.at(1));
  }
}

TEST_CASE("names and labels follow Kubernetes' syntax") {
  struct Case {
    std::string text;
    bool dns_label, dns_subdomain, key, value;
  };
  const Case cases[] = {
      {"", false, false, false, true},
      {"a-1", true, true, true, true},
      {"a.b", false, true, true, true},
      {"A_b", false, false, true, true},
      {"a..b", false, false, true, true},
      {"a-.b", false, false, true, true},
      {"-a", false, false, false, false},
      {"a.", false, false, false, false},
      {"é", false, false, false, false},
      {"a\n", false, false, false, false},
      {"team.example/Name", false, false, true, false},
      {"Team.example/name", false, false, false, false},
      {"/a", false, false, false, false},
      {"a/", false, false, false, false},
      {"a/b/c", false, false, false, false},
      {std::string(63, 'a'), true, true, true, true},
      {std::string(64, 'a'), false, true, false, false},
      {std::string(253, 'a') + "/a", false, false, true, false},
      {std::string(254, 'a') + "/a", false, false, false, false},
  };
  for (const Case& row : cases) {
    INFO(row.text);
    CHECK(is_dns_label(row.text) == row.dns_label);
    CHECK(is_dns_subdomain(row.text) == row.dns_subdomain);
    CHECK(is_label_key(row.text) == row.key);
    CHECK(is_label_value(row.text) == row.value);
  }
}

}  // namespace
}  // namespace reckon
