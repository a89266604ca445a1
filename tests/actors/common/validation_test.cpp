#include "actors/common/validation.hpp"

#include "actors/common/equivalence.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

Json fields_and_reasons(const Verdict& verdict) {
  Items found;
  for (const FieldError& error : verdict.errors) found.emplace_back(error.field + " " + error.reason);
  return found;
}

TEST_CASE("each fault of a selector has the API server's field and reason") {
  Verdict verdict;
  check_label_selector(R"({"matchLabels": {"a b": "c", "fine": ""}, "matchExpressions": [
      {"key": "a", "operator": "In"}, {"key": "a", "operator": "Exists", "values": ["b"]},
      {"key": "a?", "operator": "Gt", "values": ["b", "c d"]}, {"key": "a", "operator": "DoesNotExist"}]})"_json,
                       "s", verdict);
  CHECK(fields_and_reasons(verdict) == R"([
      "s.matchLabels FieldValueInvalid", "s.matchExpressions[0].values FieldValueRequired",
      "s.matchExpressions[1].values FieldValueForbidden", "s.matchExpressions[2].operator FieldValueInvalid",
      "s.matchExpressions[2].key FieldValueInvalid", "s.matchExpressions[2].values[1] FieldValueInvalid"])"_json);
}

TEST_CASE("annotations may have capitals in their prefix, and 256 KiB in all") {
  const auto check = [](std::string_view key, std::size_t bytes) {
    Verdict verdict;
    check_annotations(Json::object({{key, std::string(bytes - key.size(), '!')}}), "a", verdict);
    return fields_and_reasons(verdict);
  };
  CHECK(check("Team.Example/note", 262'144).empty());
  CHECK(check("note", 262'145) == Json::array({"a FieldValueTooLong"}));
  CHECK(check("a note", 10) == Json::array({"a FieldValueInvalid"}));
}

TEST_CASE("a message cites a user's text escaped and cut short") {
  CHECK(cite("a\n\x1b\"") == R"("a\n\x1b\"")");
  CHECK(cite(std::string(1000, 'a')) == '"' + std::string(64, 'a') + "\"...");
}

TEST_CASE("two spellings of a spec are equivalent, and two meanings are not") {
  const Json cases = R"([
    [true, {"requests": {"cpu": "8", "memory": "32Gi"}}, {"requests": {"cpu": "8000m", "memory": "32768Mi"}}],
    [true, {"limits": {"cpu": 2}}, {"limits": {"cpu": "2"}}],
    [true, {"divisor": "0"}, {}],
    [true, {"affinity": {"nodeAffinity": {}}, "nodeSelector": {}, "tolerations": []}, {}],
    [true, {"tolerations": [{"key": "a", "value": ""}]}, {"tolerations": [{"key": "a"}]}],
    [true, {"selector": {"matchLabels": {}}}, {"selector": {}}],
    [false, {"requests": {"cpu": "8"}}, {"requests": {"cpu": "8001m"}}],
    [false, {"requests": {"cpu": "0"}}, {"requests": {}}],
    [false, {"limits": {"cpu": "many"}}, {"limits": {"cpu": "few"}}],
    [false, {"value": "1000m"}, {"value": "1"}],
    [false, {"nodeSelector": {"gpu": ""}}, {}],
    [false, {"tolerations": [{}]}, {"tolerations": []}],
    [false, {"ports": [1, 2]}, {"ports": [2, 1]}],
    [false, {"pauseWorkspace": false}, {}],
    [false, {"tolerationSeconds": 0}, {}],
    [false, {"match": {"matchNamespace": {"selector": {}}}}, {"match": {}}]
  ])"_json;
  for (const Json& row : cases.items()) {
    INFO(row.dump());
    CHECK(equivalent(row.at(1), row.at(2)) == row.at(0).boolean());
    CHECK(equivalent(row.at(2), row.at(1)) == row.at(0).boolean());
  }
}

}  // namespace
}  // namespace reckon
