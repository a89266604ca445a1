#include "adapters/cli/run_options.hpp"

#include "adapters/cli/tinkerbell_options.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

Json settings(const RunOptions& options, const char* use_istio) {
  return resolve_settings(options, [&](std::string_view name) { return name == "USE_ISTIO" ? use_istio : nullptr; });
}

TEST_CASE("a setting is its flag, else its variable, else its default") {
  CHECK(settings({}, nullptr)["use-istio"] == false);
  CHECK(settings({}, "")["use-istio"] == false);
  CHECK(settings({}, "True")["use-istio"] == true);
  CHECK(settings({.settings = {{"use-istio", "0"}}}, "true")["use-istio"] == false);
}

TEST_CASE("a wrong value is refused with its origin, and stays text") {
  CHECK_THROWS_WITH(settings({}, "yes\x1b"), R"(USE_ISTIO: "yes\u001b" is not true or false)");
  CHECK_THROWS_WITH(settings({.settings = {{"restart-policy", "never"}}}, nullptr),
                    Contains("--restart-policy") && Contains("on-next-start"));
  CHECK_THROWS_WITH(chosen_systems({.controllers = {"nope"}}), Contains("--controllers") && Contains("workspaces"));
  CHECK_THROWS_WITH(configure_log({.log_level = "loud"}), Contains("--log-level"));
  CHECK_THROWS_WITH(configure_log({.log_format = "xml"}), Contains("--log-format"));
  for (const char* name : {"", "Team", "-a", "a,b", "a/b"})
    CHECK_THROWS_AS(chosen_namespaces({.namespaces = {name}}), UsageError);
  for (const char* text : {"", "0s", "-1h", "5"}) CHECK_THROWS_AS(duration_flag("--flag", text), UsageError);
  for (const char* text : {"", "1Ki", "-1Gi", "5Ei", "1GB"})
    CHECK_THROWS_AS(size_flag("--flag", text, 1U << 20U), UsageError);
}

TEST_CASE("an image, a gateway or a host that no child could have stops the start") {
  struct Case {
    std::string variable;
    std::vector<std::string> right, wrong;
  };
  const std::string digest = "@sha256:" + std::string(64, 'a');
  for (const Case& each : std::vector<Case>{
           {"TENSORBOARD_IMAGE",
            {"tensorflow", "Hub.example:5000/a_b/c--d:2.5_RC-1", "[::1]:5000/a", "a/b:1" + digest, "a" + digest},
            {"a b", "a:1\n", "a:", ":1", "a/Tensorflow", "https://hub.example/a", "a@sha256:12", "\"a:1\""}},
           {"ISTIO_GATEWAY", {"kubeflow/door", "door", "./door", "door.kubeflow"}, {"a/b/c", "/a", "a/", "a,b", "A/b"}},
           {"ISTIO_HOST", {"*", "*.example.com", "Boards.example", "10.0.0.1", "fd00::1"}, {"a,b", "a.*", "http://a"}},
           {"ISTIO_HOSTS", {"*"}, {"a:80"}},
           {"RWO_PVC_SCHEDULING", {"True", "FALSE"}, {"on"}}}) {
    const auto resolve = [&](const std::string& value) {
      return resolve_settings({}, [&](const char* name) { return name == each.variable ? value.c_str() : nullptr; });
    };
    for (const std::string& value : each.right) CHECK_NOTHROW(resolve(value));
    for (const std::string& value : each.wrong)
      CHECK_THROWS_WITH(resolve(value), Contains(each.variable + ": " + Json(value).dump() + " is not "));
  }
  CHECK_THROWS_WITH(settings({.settings = {{"tensorboard-image", ""}}}, nullptr), Contains("--tensorboard-image"));
}

TEST_CASE("right values are taken, and repeats count once") {
  CHECK(chosen_namespaces({.namespaces = {"b", "a", "b"}}) == std::vector<std::string>{"a", "b"});
  CHECK(chosen_systems({.controllers = {"workspaces", "workspaces"}}).size() == 1);
  CHECK(duration_flag("--flag", "7d") == 168h);
  CHECK(size_flag("--flag", "1.5Gi", 1) == 3ULL << 29U);
}

TEST_CASE("Tinkerbell's variables count where no flag is given, and only if it runs") {
  const Environment variables = [](std::string_view name) { return name.ends_with("NAMESPACE") ? "tink" : "1"; };
  const RunOptions taken = with_tinkerbell_variables({}, variables);
  CHECK(taken.leader_elect);
  CHECK(taken.lease_name == "tink-controller.tinkerbell.org");
  CHECK(taken.lease_namespace == "tink");
  CHECK(taken.log_level == "debug");
  CHECK(with_tinkerbell_variables({.lease_namespace = "own"}, variables).lease_namespace == "own");
  CHECK_FALSE(with_tinkerbell_variables({.controllers = {"workspaces"}}, variables).leader_elect);
  CHECK_THROWS_AS(check_reference_rules({}, Json().with("tink-controller-reference-deny-list-rules", "{")), UsageError);
}

}  // namespace
}  // namespace reckon
