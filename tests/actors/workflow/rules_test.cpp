#include "actors/workflow/reference_rules.hpp"
#include "events/lookup.hpp"
#include "tests/support/catch.hpp"

namespace reckon::workflow {
namespace {

ReferenceRules rules(const std::string& allow, const std::string& deny) {
  return ReferenceRules(Json::object({{allow_setting, allow}, {deny_setting, deny}}));
}

Json secret() {
  return parse_json(R"({"version": "v1", "resource": "secrets", "namespace": "metal", "name": "login"})");
}

TEST_CASE("a pattern matches as Quamina's does") {
  const auto [choices, matches] = GENERATE(table<std::string, bool>({{R"(["x", "a*b.c"])", true},
                                                                     {R"(["a", 1, null, true])", false},
                                                                     {"[]", false},
                                                                     {R"([{"prefix": "a*"}])", true},
                                                                     {R"([{"prefix": "b"}])", false},
                                                                     {R"([{"exists": true}])", true},
                                                                     {R"([{"exists": false}])", false},
                                                                     {R"([{"anything-but": ["x"]}])", true},
                                                                     {R"([{"anything-but": ["a*b.c"]}])", false},
                                                                     {R"([{"wildcard": "a\\**c"}])", true},
                                                                     {R"([{"wildcard": "a.*"}])", false},
                                                                     {R"([{"shellstyle": "*.c"}])", true},
                                                                     {R"([{"equals-ignore-case": "A*B.C"}])", true},
                                                                     {R"([{"regexp": "a~*[^a]~.c+"}])", true},
                                                                     {R"([{"regexp": "a"}])", false}}));
  CAPTURE(choices);
  const Pattern pattern(parse_json(R"({"outer": {"name": )" + choices + R"(, "absent": [{"exists": false}]}})"));
  CHECK(pattern.match(Json().with_path("outer.name", "a*b.c")) == (matches ? Match::yes : Match::no));
}

TEST_CASE("a rule that is no pattern is refused by its place") {
  for (const std::string rule :
       {"secrets", "[]", R"({"a": "b"})", R"({"a": [{"suffix": "b"}]})", R"({"a": [{"wildcard": "**"}]})",
        R"({"a": [{"exists": true}, "b"]})", R"({"a": [{"regexp": "("}]})"}) {
    CAPTURE(rule);
    CHECK_THROWS_WITH(rules("", "{}|" + rule), Contains("deny-list-rules: rule 2"));
  }
}

TEST_CASE("allow beats deny, and with no deny rule all is denied") {
  const std::string secrets = R"({"reference": {"resource": ["secrets"]}})";
  const std::string maps = R"({"reference": {"resource": ["configmaps"]}})";
  const std::string trusted = R"({"source": {"name": [{"prefix": "trusted-"}]}})";
  const Json hardware = Json().with_path("metadata.name", "trusted-1");
  const auto check = [&](const ReferenceRules& given, bool allowed, bool warned) {
    CHECK(given.allow(hardware, secret()) == allowed);
    CHECK(given.allow(hardware, secret().with("resource", "SECRETS")) == allowed);
    CHECK(given.may_allow_secrets() == warned);
  };
  check(rules("", ""), false, false);
  check(rules(maps, ""), false, false);
  check(rules("", secrets), false, false);
  check(rules("", R"({"reference": {"name": [{"wildcard": "*"}]}})"), false, false);
  check(rules("", trusted), false, true);
  check(rules("", maps), true, true);
  check(rules(maps + "|" + trusted, secrets), true, true);
}

TEST_CASE("a lookup leads to one object and nowhere else") {
  const auto path = [](const Json& address) {
    const std::optional<Effect> lookup = lookup_of(address);
    return lookup ? lookup_path(*lookup) : "";
  };
  CHECK(path(secret().with("name", "a?b c")) == "/api/v1/namespaces/metal/secrets/a%3Fb%20c");
  CHECK(path(secret().with("group", "a.test").with("namespace", {})) == "/apis/a.test/v1/secrets/login");
  for (const char* field : {"group", "version", "resource", "namespace", "name"}) {
    for (const char* text : {"..", "a/b", "%2e"}) CHECK(path(secret().with(field, text)).empty());
  }
  CHECK(path(secret().with("name", {})).empty());
  CHECK(path(secret().with("resource", "watch")).empty());
}

}  // namespace
}  // namespace reckon::workflow
