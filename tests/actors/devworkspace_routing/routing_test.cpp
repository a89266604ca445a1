#include "actors/devworkspace_routing/routing.hpp"

#include "actors/devworkspace_routing/sources.hpp"
#include "actors/devworkspace_routing/url.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "actors/operator_config/settings.hpp"
#include "events/object.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_rig.hpp"

namespace reckon::devworkspace {
namespace {

using Names = std::vector<std::string>;

const System& routing_system() {
  static const System system{.name = "routings",
                             .settings = operator_settings(),
                             .kinds = {&routing_actor(), &operator_config_actor()},
                             .sources = [](const Json&) {
                               std::vector<const Source*> sources = routing_sources();
                               sources.push_back(&operator_config_source());
                               return sources;
                             }};
  return system;
}

Key key_of(std::string_view kind, std::string_view name) { return {kind, "team", name}; }
Key routing_key(std::string_view id = "a") { return key_of("DevWorkspaceRouting", id); }

struct Routings {
  explicit Routings(bool openshift = false) {
    serve_routes(openshift);
    set_suffix("apps.example");
    rig.start();
  }

  void serve_routes(bool served) {
    rig.unserved.clear();
    if (!served) rig.unserved.insert(routing_kinds().route.source->id);
  }

  void set_suffix(const Json& suffix) {
    rig.cluster.put(Key("DevWorkspaceOperatorConfig/devworkspace-controller/devworkspace-operator-config"),
                    Json().with_path("config.routing.clusterHostSuffix", suffix));
  }

  void add(std::string_view id, const Json& routing_class, const Json& endpoints) {
    const Json spec = Json::object({{"devworkspaceId", id},
                                    {"routingClass", routing_class},
                                    {"podSelector", Json::object({{"app", id}})},
                                    {"endpoints", Json::object({{"tools", endpoints}})}});
    rig.cluster.put(routing_key(id), Json::object({{"spec", spec}}));
    settle();
  }

  void set_started(const char* started) {
    const Json annotations = Json::object({{"controller.devfile.io/devworkspace-started", started}});
    rig.cluster.patch(routing_key(), Json().with_path("metadata.annotations", annotations));
    settle();
  }

  Names settle() {
    rig.take_requests();
    rig.run(5s);
    return rig.take_requests();
  }

  Json get(std::string_view kind, std::string_view name) const { return rig.cluster.get(key_of(kind, name)); }
  Json status(std::string_view id = "a") const { return rig.cluster.get(routing_key(id))["status"]; }
  std::string url() const { return status().get("exposedEndpoints.tools").at(0)["url"].string(); }

  Names names(std::string_view kind) const {
    Names found;
    for (const Key& key : rig.cluster.keys(kind)) found.emplace_back(key.name());
    return found;
  }

  EngineRig rig{{&routing_system()}};
};

Json web() { return R"([{"name": "web", "targetPort": 80, "exposure": "public", "protocol": "http"}])"_json; }

}  // namespace

TEST_CASE("an endpoint's path stays on its host and under its base") {
  const auto [base, reference, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"", "", ""},
      {"", "/", "/"},
      {"", "ide", "/ide"},
      {"", "/ide/?folder=/projects#top", "/ide/?folder=/projects#top"},
      {"", "?a=1", "/?a=1"},
      {"/web/", "", "/web/"},
      {"/web/", "#x", "/web/#x"},
      {"/web/", "/cart?empty=1", "/web/cart?empty=1"},
      {"/web/", "../../other/", "/web/other/"},
      {"", "a/./b/../c//d/..", "/a/c/"},
      {"", "//elsewhere.example/x", "/x"},
      {"", "https://elsewhere.example", "/"},
      {"", "@elsewhere.example", "/@elsewhere.example"},
      {"", "a b/%2F%zz\n?q=<é>", "/a%20b/%2F%25zz%0A?q=%3C%C3%A9%3E"},
  }));
  CHECK(routing::endpoint_url("http", "host", base, reference) == "http://host" + expected);
}

TEST_CASE("each class gives an endpoint's URL one scheme, which fits what is served") {
  const auto [openshift, name, protocol, secure, expected] =
      GENERATE(table<bool, std::string, std::string, bool, std::string>({
          {false, "basic", "http", true, "http://a-web-80.apps.example"},
          {false, "basic", "wss", false, "wss://a-web-80.apps.example"},
          {true, "basic", "http", false, "http://a.apps.example/web/"},
          {true, "basic", "http", true, "https://a.apps.example/web/"},
          {true, "basic", "ws", true, "wss://a.apps.example/web/"},
          {false, "cluster", "ws", true, "ws://a-service.team.svc:80"},
          {false, "cluster", "tcp", false, "tcp://a-service.team.svc:80"},
          {true, "cluster-tls", "ws", false, "wss://a-service.team.svc:80"},
          {true, "web-terminal", "http", false, "https://a-service.team.svc:80"},
      }));
  Routings routings(openshift);
  routings.add("a", name, Json::array({web().at(0).with("protocol", protocol).with("secure", secure)}));
  CHECK(routings.status()["phase"] == "Ready");
  CHECK(routings.url() == expected);
}

TEST_CASE(
    "class basic makes one Service, one more for each discoverable endpoint, and an Ingress for each public one") {
  Routings routings;
  const std::string long_name = std::string(60, 'x') + "-y";
  routings.add("a", "basic", parse_json(R"([
      {"name": "web", "targetPort": 80, "exposure": "public"},
      {"name": ")" + long_name + R"(", "targetPort": 80, "exposure": "public"},
      {"name": "my--sql", "targetPort": 5432, "exposure": "internal", "attributes": {"discoverable": "true"}},
      {"name": "debug", "targetPort": 5005, "exposure": "none", "attributes": {"discoverable": true}}])"));
  CHECK(routings.names("Service") == Names{"a-service", "my-sql"});
  CHECK(routings.get("Service", "a-service").get("spec.ports").size() == 2);
  CHECK(routings.names("Ingress") == Names{"a-web", "a-" + long_name});
  CHECK(routings.status().get("exposedEndpoints.tools").at(1)["url"] ==
        "http://a-" + std::string(60, 'x') + ".apps.example");

  routings.rig.cluster.patch(routing_key(), Json().with_path("spec.endpoints.tools", web()));
  routings.settle();
  CHECK(routings.names("Service") == Names{"a-service"});
  CHECK(routings.names("Ingress") == Names{"a-web"});
}

TEST_CASE("a certificate's Secret is named after its workspace") {
  Routings routings(true);
  routings.add("a", "cluster-tls", web());
  CHECK(annotation(routings.get("Service", "a-service"), "service.beta.openshift.io/serving-cert-secret-name") ==
        "a-service");
  const Json additions = routings.status()["podAdditions"];
  CHECK(additions["volumes"].at(0).get("secret.secretName") == "a-service");
  CHECK(additions["volumeMounts"].at(0)["name"] == additions["volumes"].at(0)["name"]);
  CHECK(routings.names("Route").empty());
}

TEST_CASE("a routing that cannot be served fails with the cause") {
  const auto [name, endpoints, cause] = GENERATE(table<Json, Json, std::string>({
      {Json(), web(), "routingClass"},
      {"cluster-tls", web(), "needs OpenShift"},
      {"web-terminal", web(), "needs OpenShift"},
      {"basic", Json::array({web().at(0), web().at(0)}), "Ingress a-web"},
  }));
  Routings routings;
  routings.add("a", name, endpoints);
  CHECK(routings.status()["phase"] == "Failed");
  CHECK_THAT(routings.status()["message"].string(), Contains(cause));
  CHECK(routings.names("Service").empty());
}

TEST_CASE("a routing that has failed recovers when it is stopped and started") {
  Routings routings;
  std::string cause = "clusterHostSuffix";
  SECTION("for want of a host suffix") { routings.set_suffix(""); }
  SECTION("because the server refused a child") {
    cause = "over quota";
    routings.rig.cluster.refuse = [](const Effect& effect) {
      return effect.verb == Verb::create ? std::optional(Outcome{.code = 403, .message = "over quota"}) : std::nullopt;
    };
  }
  routings.add("a", "basic", web());
  CHECK_THAT(routings.status()["message"].string(), Contains(cause));

  routings.set_suffix("apps.example");
  routings.rig.cluster.refuse = nullptr;
  routings.settle();
  CHECK(routings.status()["phase"] == "Failed");
  routings.set_started("false");
  CHECK(routings.status()["phase"] == "Stopped");
  routings.set_started("true");
  CHECK(routings.status()["phase"] == "Ready");
}

TEST_CASE("a stopped routing keeps its children and has no URLs") {
  Routings routings;
  routings.add("a", "basic", web());
  routings.set_started("false");
  CHECK_FALSE(routings.status()["exposedEndpoints"]);
  CHECK(routings.names("Ingress") == Names{"a-web"});
}

TEST_CASE("only a routing of our classes is written to, or loses its finalizer") {
  const std::string name = GENERATE("che", "basic");
  Routings routings;
  routings.add("a", name, web());
  CHECK(routings.status().is_null() == (name == "che"));
  routings.rig.cluster.patch(routing_key(),
                             R"({"metadata": {"finalizers": ["devworkspacerouting.controller.devfile.io"]}})"_json);
  routings.rig.cluster.remove(routing_key());
  CHECK(routings.settle() == (name == "che" ? Names{} : Names{"patch DevWorkspaceRouting/team/a"}));
  CHECK(routings.names("DevWorkspaceRouting").empty() == (name != "che"));
}

TEST_CASE("the second routing to want a discoverable Service waits quietly until the first gives it up") {
  const Json sql =
      R"([{"name": "sql", "targetPort": 1, "exposure": "internal", "attributes": {"discoverable": true}}])"_json;
  Routings routings;
  routings.add("a", "basic", sql);
  routings.add("b", "basic", sql);
  CHECK(routings.status("b")["phase"] == "Preparing");
  CHECK_THAT(routings.status("b")["message"].string(), Contains("Service sql"));
  CHECK(routings.settle().empty());
  CHECK(routings.get("Service", "sql").get("spec.selector.app") == "a");

  routings.rig.cluster.patch(routing_key(), Json().with_path("spec.endpoints.tools", web()));
  routings.settle();
  CHECK(routings.status("b")["phase"] == "Ready");
  CHECK(routings.get("Service", "sql").get("spec.selector.app") == "b");
}

TEST_CASE("a repair restores our annotations, keeps those of others, and leaves the status alone") {
  const std::string ours = "nginx.ingress.kubernetes.io/ssl-redirect";
  Routings routings;
  routings.add("a", "basic", web());
  routings.rig.cluster.patch(key_of("Ingress", "a-web"),
                             Json().with_path("metadata.annotations", Json::object({{ours, "true"}, {"theirs", "x"}})));
  CHECK(routings.settle() == Names{"patch Ingress/team/a-web"});
  CHECK(annotation(routings.get("Ingress", "a-web"), ours) == "false");
  CHECK(annotation(routings.get("Ingress", "a-web"), "theirs") == "x");
}

TEST_CASE("a Route's private key is kept on the Route and out of the journal") {
  Routings routings(true);
  routings.add("a", "basic", web());
  routings.rig.cluster.patch(key_of("Route", "a-web"),
                             R"({"spec": {"path": "/x", "tls": {"key": "very private"}}})"_json);
  routings.settle();
  CHECK(routings.get("Route", "a-web").get("spec.path") == "/web/");
  CHECK(routings.get("Route", "a-web").get("spec.tls.key") == "very private");
  for (const Fact& fact : routings.rig.records(RecordType::observation))
    CHECK_THAT(fact->body.dump(), !Contains("very private"));
}

TEST_CASE("routings follow a cluster that begins and ceases to serve Routes, and their decisions replay") {
  Routings routings;
  routings.add("a", "basic", web());
  CHECK(routings.names("Ingress") == Names{"a-web"});

  routings.serve_routes(true);
  routings.settle();
  CHECK(routings.names("Ingress").empty());
  CHECK(routings.url() == "http://a.apps.example/web/");

  routings.rig.stop();
  routings.rig.start();
  routings.rig.run(5s);
  CHECK(routings.rig.take_requests().empty());

  routings.serve_routes(false);
  routings.settle();
  CHECK(routings.url() == "http://a-web-80.apps.example");
  CHECK(routings.rig.records(RecordType::served).size() == 4);
  CHECK(routings.rig.decisions_that_replay_differently().empty());
}

}  // namespace reckon::devworkspace
