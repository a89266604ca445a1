// What overrides and the config make of a pod.
#include "actors/common/drift.hpp"
#include "actors/devfile/home.hpp"
#include "actors/devfile/lifecycle.hpp"
#include "actors/devfile/overrides.hpp"
#include "actors/devfile/pod_parts.hpp"
#include "actors/devfile/resources.hpp"
#include "actors/devfile/restrictions.hpp"
#include "actors/devfile/upstream_scripts.hpp"
#include "actors/operator_config/merge.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

Json workspace() { return R"({"metadata": {"name": "one", "namespace": "team"}})"_json; }

Json config_of(const char* workspace_config = "{}") {
  const Json images = R"({"workspace": {"projectClone": {"image": "clone"}, "restore": {"image": "backup"}}})"_json;
  return merge_config(merge_config(default_config(), images), Json().with("workspace", parse_json(workspace_config)));
}

Json tools_with(const Json& attributes = {}) {
  return Json().with(
      "components",
      Json::array({R"({"name": "tools", "container": {"image": "go"}})"_json.with("attributes", attributes)}));
}

PodParts parts_of(const Json& devfile, const Json& config = config_of()) {
  return pod_parts(workspace(), "id", devfile, config);
}

std::string names_in(const Json& list) {
  std::string names;
  for (const Json& item : list.items()) (names += names.empty() ? "" : " ") += item["name"].str();
  return names;
}

TEST_CASE("A container override merges into the container, and cannot touch the shared variables") {
  const Json patch = R"({"env": null, "tty": true, "stdin": false, "noSuchField": 1,
      "resources": {"limits": {"gpu.test/card": 1}}, "volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}]})"_json;
  const Json tools = parts_of(tools_with(Json().with("container-overrides", patch))).containers.at(0);
  CHECK(tools.get("resources.limits") == R"({"gpu.test/card": 1, "memory": "256Mi"})"_json);
  CHECK(names_in(tools["volumeMounts"]) == "shm projects");
  CHECK(tools["tty"] == true);
  CHECK_FALSE((tools["stdin"] || tools["noSuchField"]));
  CHECK(tools["env"].find("name", "DEVWORKSPACE_ID"));
}

TEST_CASE("An override that is malformed or forbidden is refused, naming the field") {
  const auto [attribute, patch, cause] = GENERATE(table<std::string, const char*, const char*>({
      {"container-overrides", R"("tty")", "it must be an object"},
      {"container-overrides", R"({"args": []})", "sets args, which cannot be overridden"},
      {"container-overrides", R"({"readinessProbe": {"periodSeconds": "5"}})", "readinessProbe.periodSeconds must be"},
      {"container-overrides", R"({"securityContext": {"privileged": "true"}})", "privileged must be true or false"},
      {"container-overrides", R"({"securityContext": {"runAsUser": 0}})", "securityContext.runAsUser=0"},
      {"container-overrides", R"({"securityContext": {"$patch": "replace", "privileged": true}})", "privileged=true"},
      {"container-overrides", R"({"volumeMounts": [{"name": "a"}]})", "merge key mountPath"},
      {"container-overrides", R"({"resources": {"limits": {"memory": "1Mi"}}})", "above its limit of 1Mi"},
      {"pod-overrides", R"({"spec": {"initContainers": []}})", "sets initContainers"},
      {"pod-overrides", R"({"metadata": {"labels": {"a": 1}}})", "metadata.labels.a must be a string"},
      {"pod-overrides", R"({"spec": {"volumes": [{"name": "a"}, {"name": "b", "hostPath": {}}]}})", "volumes.hostPath"},
  }));
  const Json devfile = tools_with(Json().with(attribute, parse_json(patch)));
  const std::string problem =
      attribute == "pod-overrides" ? pod_overrides(devfile, config_of()).problem : parts_of(devfile).problem;
  CHECK_THAT(problem, Contains(cause) && Contains(R"(omponent "tools")"));
}

TEST_CASE("A restriction forbids a field, or one of its values") {
  const auto [restriction, fields, broken] = GENERATE(table<const char*, const char*, bool>({
      {"hostPID", R"({"hostPID": false})", true},
      {"hostPID", R"({"hostIPC": true})", false},
      {"hostPID=true", R"({"hostPID": false})", false},
      {"affinity", R"({"affinity": {}})", true},
      {"tolerations", R"({"tolerations": []})", false},
      {"nodeName", R"({"nodeName": ""})", false},
      {"a.add=KILL", R"({"a": {"add": ["CHOWN", "KILL"]}})", true},
      {"a.add=KILL", R"({"a": {"add": ["CHOWN"]}})", false},
      {"envFrom.secretRef.name=a=b", R"({"envFrom": [{}, {"secretRef": {"name": "a=b"}}]})", true},
      {"resources.limits.gpu.test/card", R"({"resources": {"limits": {"gpu.test/card": 1}}})", true},
      {"serviceAccountName", R"({"serviceAccountName": null, "serviceAccount": "admin"})", true},
      {"=true", R"({"tty": true})", false},
  }));
  CAPTURE(restriction, fields);
  CHECK(broken_restriction(parse_json(fields), Json::array({restriction})) == (broken ? restriction : ""));
}

TEST_CASE("Pod overrides apply in order, and leave alone what the operator and the namespace decide") {
  const Json devfile = tools_with(R"({"pod-overrides": {"spec": {"hostname": "first", "subdomain": "first"}}})"_json)
                           .with("attributes", R"({"controller.devfile.io/runtime-class": "own", "pod-overrides": {
      "metadata": {"labels": {"controller.devfile.io/creator": "mallory", "team": "blue"}, "annotations": null},
      "spec": {"hostname": "last", "containers": null, "nodeSelector": {"pool": "gpu"}, "runtimeClassName": "other",
               "tolerations": [{"operator": "Exists"}]}}})"_json);
  const Json pod = R"({"metadata": {"labels": {"controller.devfile.io/creator": "alice"},
                                    "annotations": {"controller.devfile.io/restricted-access": "true"}},
      "spec": {"containers": [{"name": "tools"}], "nodeSelector": {"pool": "dev"}, "runtimeClassName": "own"}})"_json;
  Json deployment = Json().with_path("spec.template", pod);
  CHECK(override_pod(deployment, devfile, config_of()).empty());
  CHECK(deployment.get("spec.template") == pod.with_path("metadata.labels.team", "blue")
                                               .with_path("spec.hostname", "last")
                                               .with_path("spec.subdomain", "first")
                                               .with_path("spec.tolerations", R"([{"operator": "Exists"}])"_json));
}

TEST_CASE("An overridden pod equals what the server stores of it") {
  const Json devfile = R"({"attributes": {"pod-overrides": {"spec": {"hostNetwork": false, "serviceAccount": "old",
      "misspelt": true, "overhead": {"cpu": 0.5}, "volumes": [{"name": "a", "image": {"reference": "data"}},
      {"name": "b", "secret": {"secretName": "b"}}]}}}})"_json;
  Json deployment = Json().with_path("spec.template.spec.serviceAccountName", "own");
  CHECK(override_pod(deployment, devfile, config_of()).empty());
  const Json stored = R"({"spec": {"serviceAccountName": "own", "serviceAccount": "own", "overhead": {"cpu": "500m"},
      "volumes": [{"name": "a", "image": {"reference": "data", "pullPolicy": "Always"}},
                  {"name": "b", "secret": {"secretName": "b", "defaultMode": 420}}]}})"_json;
  CHECK(satisfies(stored, deployment.get("spec.template"), "spec", {}));
}

TEST_CASE("Caps lower what a container has, and add nothing") {
  const auto [given, caps, result] = GENERATE(table<const char*, const char*, const char*>({
      {R"({"limits": {"cpu": "8"}})", R"({"limits": {"cpu": 2, "memory": "1Gi"}})", R"({"limits": {"cpu": "2"}})"},
      {R"({"limits": {"cpu": "8"}})", R"({"limits": {"cpu": "0"}})", R"({"limits": {"cpu": "8"}})"},
      {R"({"limits": {"cpu": "8"}, "requests": {"cpu": "3"}})", R"({"limits": {"cpu": "2"}})",
       R"({"limits": {"cpu": "2"}, "requests": {"cpu": "2"}})"},
      {R"({"limits": {"cpu": "1"}, "requests": {"cpu": "3"}})", R"({"requests": {"cpu": "2"}})",
       R"({"limits": {"cpu": "2"}, "requests": {"cpu": "2"}})"},
      {R"({"limits": {"cpu": "8"}, "requests": {"cpu": "8"}})", R"({"limits": {"cpu": "1"}, "requests": {"cpu": "2"}})",
       "null"},
  }));
  const Resources capped = capped_resources(parse_json(given), parse_json(caps));
  CHECK(capped.requirements == parse_json(result));
  CHECK(capped.problem.empty() == capped.requirements.is_object());
}

Json with_setup() {
  return R"({"projects": [{"name": "shop"}], "events": {"preStart": ["set-up"]},
      "commands": [{"id": "set-up", "apply": {"component": "setup"}}],
      "components": [{"name": "editor", "container": {"image": "code"},
                      "attributes": {"controller.devfile.io/imported-by": "editor"}},
                     {"name": "tools", "container": {"image": "go"}}, {"name": "setup", "container": {}}]})"_json;
}

TEST_CASE("Init containers come in order: projects, home, the devfile's, the config's; and none is capped") {
  const Json config = config_of(R"({"persistUserHome": {"enabled": true},
      "containerResourceCaps": {"limits": {"memory": "200Mi"}},
      "initContainers": [{"name": "extra", "image": "cli"}, {"name": "init-persistent-home", "args": ["fill"]},
                         {"name": "project-clone", "env": [{"name": "TRACE", "value": "1"}]}]})");
  Json devfile = with_setup();
  CHECK(add_persistent_home(devfile, config).empty());
  const PodParts parts = parts_of(devfile, config);
  REQUIRE(names_in(parts.init_containers) == "project-clone init-persistent-home setup extra");
  CHECK_THAT(names_in(parts.init_containers[0]["env"]), Contains("TRACE DEVWORKSPACE_NAMESPACE"));
  const Json home = parts.init_containers[1];
  CHECK(home["image"] == "go");
  CHECK(home["args"] == Json::array({"fill"}));
  CHECK(names_in(home["volumeMounts"]) == "persistent-home");
  CHECK(home.get("resources.limits.memory") == "256Mi");
  CHECK(parts.containers.at(0).get("resources.limits.memory") == "200Mi");
  CHECK(names_in(parts.containers.at(0)["volumeMounts"]) == "persistent-home projects");
}

TEST_CASE("A home is added only where it fits") {
  const char* enabled = R"({"persistUserHome": {"enabled": true}})";
  const char* custom =
      R"({"persistUserHome": {"enabled": true}, "initContainers": [{"name": "init-persistent-home"}]})";
  const char* ephemeral = R"({"attributes": {"controller.devfile.io/storage-type": "ephemeral"}})";
  const auto [text, settings, components,
              warning] = GENERATE_COPY(table<const char*, const char*, const char*, const char*>({
      {"{}", R"({"initContainers": [{"name": "init-persistent-home"}]})", "tools", ""},
      {"{}", R"({"persistUserHome": {"enabled": true, "disableInitContainer": true}})", "tools persistent-home", ""},
      {ephemeral, enabled, "tools", ""},
      {ephemeral, custom, "tools init-persistent-home persistent-home", ""},
      {R"({"components": [{"name": "a", "container": {"volumeMounts": [{"name": "b", "path": "/home/user/"}]}},
                              {"name": "b", "volume": {}}]})",
       custom, "a b", ""},
      {R"({"commands": [{"id": "init-persistent-home"}]})", enabled, "tools", "uses the name init-persistent-home"},
  }));
  Json devfile = parse_json(text);
  devfile = devfile.with("components", devfile["components"].or_else(tools_with()["components"]));
  const std::string said = add_persistent_home(devfile, config_of(settings));
  CHECK(said.empty() == std::string_view(warning).empty());
  CHECK_THAT(said, Contains(warning));
  CHECK(names_in(devfile["components"]) == components);
  CHECK(parts_of(devfile, config_of(settings)).init_containers.empty() ==
        !devfile["components"].find("name", home_init_name));
}

TEST_CASE("Proxy variables are set in both cases, and exemptions only beside a proxy") {
  const auto variables = [](const char* proxy) {
    const Json config =
        config_of().with_path("routing.proxyConfig", parse_json(proxy)).with_path("routing.apiServerHost", "10.0.0.1");
    return parts_of(with_setup(), config).init_containers.at(0)["env"];
  };
  const Json proxied = variables(R"({"httpsProxy": "http://proxy.test", "noProxy": ".svc"})");
  CHECK_THAT(names_in(proxied), Contains("IDLE_TIMEOUT https_proxy HTTPS_PROXY no_proxy NO_PROXY SSH_ASKPASS"));
  CHECK(proxied.find("name", "no_proxy")["value"] == ".svc,10.0.0.1");
  CHECK_FALSE(variables(R"({"noProxy": ".svc"})").find("name", "no_proxy"));
}

TEST_CASE("A restore takes the place of the clone") {
  const Json devfile = with_setup().with("attributes", R"({"controller.devfile.io/restore-workspace": "true"})"_json);
  CHECK_THAT(parts_of(devfile).problem, Contains("registry.path"));
  const Json config = config_of(R"({"backupCronJob": {"registry": {"path": "backups.test/all//"}},
                                    "restore": {"imagePullPolicy": "Never"}})");
  const PodParts parts = pod_parts(workspace(), "id", devfile, config, "credentials");
  REQUIRE(names_in(parts.init_containers) == "workspace-restore setup");
  const Json restore = parts.init_containers[0];
  CHECK(restore["env"].find("name", "BACKUP_IMAGE")["value"] == "backups.test/all/team/one:latest");
  CHECK(restore["imagePullPolicy"] == "Never");
  CHECK(names_in(restore["volumeMounts"]) == "projects registry-auth-secret");
  CHECK(parts.volumes.at(0).get("secret.secretName") == "credentials");
  CHECK(names_in(parts_of(devfile, config).volumes) == "ssh-askpass");
}

Json with_post_start(const char* commands) {
  Items ids;
  for (const Json& command : parse_json(commands).items()) ids.push_back(command["id"]);
  return tools_with().with("commands", parse_json(commands)).with_path("events.postStart", ids);
}

TEST_CASE("A postStart command may have env only with a postStartTimeout") {
  const Json timed = config_of(R"({"postStartTimeout": "0"})");
  const Json devfile = with_post_start(R"([{"id": "a", "exec": {"component": "tools", "env": [{"name": "A"}]}}])");
  CHECK_THAT(parts_of(devfile).problem, Contains("has env"));
  CHECK(parts_of(devfile, timed).problem.empty());
  CHECK(post_start_warning(devfile, timed).empty());
  CHECK_THAT(post_start_warning(devfile, config_of(R"({"postStartTimeout": "soon"})")), Contains(R"("soon")"));
  const Json odd = with_post_start(R"([{"id": "a", "exec": {"component": "tools", "env": [{"name": "A;b"}]}}])");
  CHECK_THAT(parts_of(odd, timed).problem, Contains("no name for a shell variable"));
}

TEST_CASE("A script counts as upstream's wording only if it has the same commands and settings") {
  const Json devfile = with_post_start(
      R"([{"id": "a", "exec": {"component": "tools", "workingDir": "/src", "commandLine": "say 'a'"}}])");
  const char* timed =
      "POSTSTART_TIMEOUT_DURATION=\"60\"\n/bin/sh -c 'set -e\ncd \"/src\" && say '\\''a'\\'''\n"
      "exit_code=$?\n  sleep 0\nfi";
  const auto [script, settings, kept] = GENERATE_COPY(table<const char*, const char*, bool>({
      {"{\ncd /src\nsay 'a'\n} >log\n", "{}", true},
      {"{\ncd /src\nsay 'a' twice\n} >log\n", "{}", false},
      {"{\ncd /src\nsay 'a'\nsay 'b'\n} >log\n", "{}", false},
      {"{\nsay 'a'\n} >log\n", "{}", false},
      {"{\ncd /src\nsay 'a'\n} >log\n", R"({"postStartTimeout": "1m"})", false},
      {timed, R"({"postStartTimeout": "1m"})", true},
      {timed, R"({"postStartTimeout": "2m"})", false},
      {timed, "{}", false},
  }));
  CAPTURE(script, settings);
  const Json tools = parts_of(devfile, config_of(settings)).containers.at(0);
  const Json live =
      Json().with("containers", Json::array({tools.with_path("lifecycle.postStart", shell_hook(script))}));
  const Json ours = Json().with("containers", Json::array({tools}));
  CHECK(with_upstream_scripts(ours, live, workspace(), devfile, config_of(settings)) == (kept ? live : Json()));
}

}  // namespace
}  // namespace reckon::devworkspace
