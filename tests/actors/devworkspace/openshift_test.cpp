// What the whole system does differently on OpenShift.
#include "actors/engine/step.hpp"
#include "actors/operator_config/operator_config.hpp"
#include "actors/operator_config/settings.hpp"
#include "events/object.hpp"
#include "tests/actors/devworkspace/site.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

using Names = std::vector<std::string>;

Key global_key() { return Key("DevWorkspaceOperatorConfig/operator/devworkspace-operator-config"); }

struct OpenShift : Site {
  OpenShift() { rig.unserved.clear(); }

  void start() {
    rig.start();
    run();
  }

  void register_webhooks() {
    static const Json configuration = R"({"metadata": {"creationTimestamp": "2020-01-01T00:00:00Z"}, "webhooks": [
        {"rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*/*"]}]}]})"_json;
    cluster.put(Key("MutatingWebhookConfiguration/controller.devfile.io"), configuration);
    cluster.put(Key("ValidatingWebhookConfiguration/controller.devfile.io"), configuration);
  }

  void add_admitted(std::string_view name, const Json& scc) {
    const Json attributes =
        Json::object({{"controller.devfile.io/scc", scc}, {"controller.devfile.io/storage-type", "ephemeral"}});
    add(name, R"({"metadata": {"creationTimestamp": "2021-01-01T00:00:00Z",
                               "labels": {"controller.devfile.io/creator": "ada"}}})"_json.with_path(
                  "spec.template.attributes", attributes));
  }

  void add_serving(const Json& routing_class, const Json& endpoints) {
    const Json tools =
        Json::object({{"name", "tools"}})
            .with("container", Json::object({{"image", "example.test/tools"}, {"endpoints", endpoints}}));
    add("a", Json()
                 .with_path("spec.routingClass", routing_class)
                 .with_path("spec.template.components", Json::array({tools})));
  }

  Json pod() const { return get(key("Deployment", "a")).get("spec.template.spec"); }
  Json routing() const { return get(key("DevWorkspaceRouting", "routing-a"))["status"]; }
  Json url(std::string_view name) const { return routing().get("exposedEndpoints.tools").find("name", name)["url"]; }

  Names users_of(const std::string& scc) const {
    Names names;
    for (const Json& subject : get(key("RoleBinding", "devworkspace-use-" + scc))["subjects"].items())
      names.push_back(subject["name"].string());
    return names;
  }
};

Json secure_endpoints() {
  return R"([{"name": "ide", "targetPort": 3100, "secure": true, "path": "/start"},
             {"name": "open", "targetPort": 4400},
             {"name": "shell", "targetPort": 3200, "secure": true, "protocol": "wss"},
             {"name": "inner", "targetPort": 3300, "secure": true, "exposure": "internal"}])"_json;
}

// The global config's, or with `external` that of a workspace that names such a config.
Json proxy_in_effect(const Json& cluster, const Json& global, const Json& external) {
  OpenShift site;
  site.cluster.put(Key("Proxy/cluster"), Json::object({{"status", cluster}}));
  site.cluster.patch(global_key(), Json().with_path("config.routing.proxyConfig", global));
  site.cluster.put(Site::key("DevWorkspaceOperatorConfig", "own"),
                   Json().with_path("config.routing.proxyConfig", external));
  site.add("a", with_attribute("devworkspace-config", R"({"name": "own", "namespace": "team"})"_json));
  site.start();
  const Fact last = site.rig.records(RecordType::decision, Site::workspace("a")).back();
  const View view = restore_view(*last, [&](Seq seq) { return site.rig.journal.at(seq); });
  return effective_config(view).config.get("routing.proxyConfig");
}

TEST_CASE("on OpenShift a pod leaves its user to the cluster, and its containers drop their privileges") {
  OpenShift site;
  site.configure(R"({"containerSecurityContext": {"readOnlyRootFilesystem": true}})"_json);
  site.add("a");
  site.start();
  site.run(10s);
  CHECK(site.phase("a") == "Running");
  CHECK(site.pod()["securityContext"].empty());
  CHECK(site.pod()["containers"].at(0)["securityContext"] == R"({"readOnlyRootFilesystem": true, "runAsNonRoot": true,
      "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}})"_json);
}

TEST_CASE("the host suffix is the config's, else the cluster's domain for applications, else its own domain") {
  OpenShift site;
  const Key domains("Ingress.config.openshift.io/cluster");
  site.cluster.put(domains, R"({"spec": {"domain": "own.test", "appsDomain": "users.test"}})"_json);
  site.add_serving("basic", R"([{"name": "web", "targetPort": 80}])"_json);
  site.start();
  CHECK(site.url("web") == "http://a.apps.test/web/");
  site.cluster.remove(global_key());
  site.run();
  CHECK(site.url("web") == "http://a.users.test/web/");
  site.cluster.put(domains, R"({"spec": {"domain": "own.test"}})"_json);
  site.run();
  CHECK(site.url("web") == "http://a.own.test/web/");
}

TEST_CASE("a config's proxy lies over the cluster's") {
  const char* const both = R"({"httpProxy": "c", "httpsProxy": "", "noProxy": ".svc"})";
  const auto [cluster, global, external, expected] =
      GENERATE_COPY(table<const char*, const char*, const char*, const char*>({
          {"{}", "null", "null", "null"},
          {both, "null", "null", R"({"httpProxy": "c", "noProxy": ".svc"})"},
          {both, R"({"httpsProxy": "g", "noProxy": ".g"})", "null",
           R"({"httpProxy": "c", "httpsProxy": "g", "noProxy": ".svc,.g"})"},
          {both, R"({"httpProxy": "", "noProxy": ""})", "null", "{}"},
          {both, R"({"httpProxy": "g", "noProxy": ".g"})", R"({"noProxy": ".e"})",
           R"({"httpProxy": "c", "noProxy": ".svc,.e"})"},
          {"{}", R"({"httpProxy": "g", "httpsProxy": "", "noProxy": ".g"})", "null",
           R"({"httpProxy": "g", "noProxy": ".g"})"},
      }));
  CAPTURE(cluster, global, external);
  CHECK(proxy_in_effect(parse_json(cluster), parse_json(global), parse_json(external)) == parse_json(expected));
}

TEST_CASE("openshift-oauth lets nobody reach a secure endpoint but through its proxy") {
  OpenShift site;
  site.add_serving("openshift-oauth", secure_endpoints());
  site.start();
  site.run(10s);
  REQUIRE(site.phase("a") == "Running");
  CHECK(site.url("ide") == "https://a-ide-proxy-4401.apps.test/start");
  CHECK(site.url("shell") == "wss://a-shell-proxy-4402.apps.test/");
  CHECK(site.url("open") == "http://a.apps.test/open/");
  CHECK(site.cluster.keys("Route").size() == 3);
  CHECK(site.get(Site::key("Route", "a-ide-proxy")).get("spec.tls.termination") == "reencrypt");

  const Json service = site.get(Site::key("Service", "a-service"));
  Items ports;
  for (const Json& port : service.get("spec.ports").items()) ports.push_back(port["targetPort"]);
  CHECK(Json(ports) == "[4401, 4400, 4402, 3300]"_json);
  CHECK(annotation(service, "service.beta.openshift.io/serving-cert-secret-name") == "a-proxy-tls");

  const Json containers = site.pod()["containers"];
  const Json proxy = containers.find("name", "oauth-proxy-3100-4401");
  const std::string volume = proxy["volumeMounts"].at(0)["name"].string();
  CHECK(containers.size() == 3);
  CHECK(proxy["args"].contains("--upstream=http://localhost:3100"));
  CHECK(proxy["args"].contains(R"(--openshift-sar={"namespace":"team","resource":"pods/exec","verb":"create"})"));
  CHECK(containers.find("name", "oauth-proxy-3200-4402")["args"].contains("--upstream=https://localhost:3200"));
  CHECK(site.pod()["volumes"].find("name", volume).get("secret.secretName") == "a-proxy-tls");
  CHECK_FALSE(containers.find("name", "tools")["volumeMounts"].find("name", volume));
  const Json redirect = annotation(site.get(Site::key("ServiceAccount", "a-sa")),
                                   "serviceaccounts.openshift.io/oauth-redirectreference.a-4401");
  CHECK(parse_json(redirect.str()).get("reference.name") == "a-ide-proxy");
}

TEST_CASE("a new proxy image follows the restart policy") {
  const bool waits = GENERATE(false, true);
  OpenShift site;
  Json& settings = site.rig.options.settings;
  settings =
      settings.with(oauth_proxy_image_setting, "old").with("restart-policy", waits ? "on-next-start" : "immediate");
  site.add_serving("openshift-oauth", secure_endpoints());
  site.start();
  site.run(10s);
  site.rig.stop();
  settings = settings.with(oauth_proxy_image_setting, "new");
  site.start();
  const auto image = [&] { return site.pod()["containers"].find("name", "oauth-proxy-3100-4401")["image"]; };
  CHECK(image() == (waits ? "old" : "new"));
  for (const bool started : {false, true}) {
    site.cluster.patch(Site::workspace("a"), Json().with_path("spec.started", started));
    site.run();
  }
  CHECK(image() == "new");
}

TEST_CASE("openshift-oauth fails elsewhere, and opens nothing") {
  OpenShift site;
  site.rig.unserved = Site().rig.unserved;
  site.add_serving("openshift-oauth", secure_endpoints());
  site.start();
  CHECK_THAT(site.message("a"), Contains("openshift-oauth needs OpenShift"));
  CHECK(site.cluster.keys("Service").empty());
}

TEST_CASE("an SCC is granted to those who ask for it, and its Role goes with the last of them") {
  OpenShift site;
  site.register_webhooks();
  site.add_admitted("a", "builds");
  site.add_admitted("b", "builds");
  site.add_admitted("plain", {});
  site.start();
  const Key role = Site::key("Role", "devworkspace-use-builds");
  CHECK(site.users_of("builds") == Names{"a-sa", "b-sa"});
  CHECK(site.get(role)["rules"] == R"([{"apiGroups": ["security.openshift.io"], "resourceNames": ["builds"],
      "resources": ["securitycontextconstraints"], "verbs": ["use"]}])"_json);

  site.cluster.remove(Site::workspace("a"));
  site.run();
  CHECK(site.users_of("builds") == Names{"b-sa"});

  // Without the webhooks a grant is neither made nor taken back, but it still goes with its workspace.
  site.cluster.remove(Key("MutatingWebhookConfiguration/controller.devfile.io"));
  site.cluster.patch(Site::workspace("plain"), with_attribute("scc", "builds"));
  site.run();
  CHECK(site.users_of("builds") == Names{"b-sa"});
  site.cluster.remove(Site::workspace("b"));
  site.run();
  CHECK_FALSE(site.get(Site::workspace("b")));
  CHECK_FALSE(site.get(role));
  CHECK_FALSE(site.get(Site::key("RoleBinding", "devworkspace-use-builds")));
  CHECK(site.get(Site::key("Role", "devworkspace-default-role")));
  CHECK(site.rig.decisions_that_replay_differently().empty());
}

TEST_CASE("an SCC that reckon may not grant holds up only the workspace that asks for it") {
  OpenShift site;
  site.cluster.refuse = [](const Effect& effect) -> std::optional<Outcome> {
    if (effect.verb != Verb::create || effect.target.name() != "devworkspace-use-builds") return std::nullopt;
    return Outcome{.code = 403, .reason = "Forbidden", .message = "not held"};
  };
  site.register_webhooks();
  site.add_admitted("a", "builds");
  site.add_admitted("plain", {});
  site.start();
  site.run(10s);
  CHECK(site.phase("plain") == "Running");
  CHECK_THAT(site.message("a"), Contains("Role devworkspace-use-builds: not held"));
  CHECK_FALSE(site.get(Site::key("Deployment", "a")));
}

}  // namespace
}  // namespace reckon::devworkspace
