#include "actors/devfile/metadata.hpp"
#include "actors/devfile/pod_parts.hpp"
#include "actors/devfile/resolve.hpp"
#include "actors/devfile/resources.hpp"
#include "actors/operator_config/merge.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

Json workspace_of(const Json& devfile) {
  return R"({"metadata": {"name": "one", "namespace": "team", "labels": {"controller.devfile.io/creator": "alice"}}})"_json
      .with_path("spec.template", devfile);
}

// A devfile that names no components has one container, `tools`.
Json devfile_of(const char* text) {
  const Json devfile = parse_json(text);
  return devfile.with("components", devfile["components"].or_else(R"([{"name": "tools", "container": {}}])"_json));
}

Json config_of(const char* workspace_config = "{}") {
  return merge_config(default_config().with_path("workspace.projectClone.image", "clone"),
                      Json::object({{"workspace", parse_json(workspace_config)}}));
}

PodParts parts_of(const Json& devfile, const Json& config = config_of()) {
  return pod_parts(workspace_of(devfile), "id", devfile, config);
}

std::string names_of(const Json& list) {
  std::string names;
  for (const Json& item : list.items()) (names += names.empty() ? "" : " ") += item["name"].str();
  return names;
}

Json value_of(const Json& container, std::string_view name) { return container["env"].find("name", name)["value"]; }

TEST_CASE("A container's variables come in a fixed order, since a change of it restarts the pod") {
  PodParts parts = parts_of(devfile_of(R"({
    "attributes": {"workspaceEnv": [{"name": "Z", "value": "1"}]},
    "components": [{"name": "tools", "container": {"env": [{"name": "OWN", "value": ""}]},
                    "attributes": {"workspaceEnv": [{"name": "A", "value": "2"}, {"name": "Z", "value": "1"}]}}]})"),
                            config_of(R"({"hostUsers": false})"));
  mount_metadata(parts, "id-metadata");
  const Json tools = parts.containers.at(0);
  CHECK(names_of(tools["env"]) ==
        "PROJECTS_ROOT PROJECT_SOURCE DEVWORKSPACE_COMPONENT_NAME OWN DEVWORKSPACE_NAMESPACE DEVWORKSPACE_NAME "
        "DEVWORKSPACE_ID DEVWORKSPACE_CREATOR DEVWORKSPACE_IDLE_TIMEOUT HOST_USERS SSH_ASKPASS DISPLAY Z A "
        "DEVWORKSPACE_METADATA DEVWORKSPACE_FLATTENED_DEVFILE DEVWORKSPACE_ORIGINAL_DEVFILE");
  CHECK(value_of(tools, "DEVWORKSPACE_CREATOR") == "alice");
  CHECK(value_of(tools, "OWN").is_null());
  CHECK(names_of(parts.volumes) == "ssh-askpass workspace-metadata");
  CHECK(value_of(tools, "SSH_ASKPASS") == parts.volume_mounts.at(0)["mountPath"]);
}

TEST_CASE("Sources are mounted where a container asks") {
  const auto [container, mounts, root] = GENERATE(table<const char*, const char*, Json>({
      {"{}", R"([{"name": "projects", "mountPath": "/projects"}])", "/projects"},
      {R"({"sourceMapping": "/src", "volumeMounts": [{"name": "data"}]})",
       R"([{"name": "data", "mountPath": "/data"}, {"name": "projects", "mountPath": "/src"}])", "/src"},
      {R"({"sourceMapping": "/src", "volumeMounts": [{"name": "projects", "path": "/work"}]})",
       R"([{"name": "projects", "mountPath": "/work"}])", "/work"},
      {R"({"mountSources": false})", "null", nullptr},
  }));
  Items components = R"([{"name": "data", "volume": {}}, {"name": "projects", "volume": {}}])"_json.to_items();
  components.push_back(Json::object({{"name", "tools"}, {"container", parse_json(container)}}));
  const Json devfile = Json::object({{"components", components}});
  const Json tools = parts_of(devfile).containers.at(0);
  CHECK(tools["volumeMounts"] == parse_json(mounts));
  CHECK(value_of(tools, "PROJECTS_ROOT") == root);
  CHECK(mounts_sources(devfile) == root.is_string());
}

TEST_CASE("The first project is the source, and any project brings the clone container") {
  const auto [devfile, source, init] = GENERATE(table<const char*, const char*, const char*>({
      {"{}", "/projects", ""},
      {R"({"projects": [{"name": "a", "clonePath": "./x/../y//z/"}, {"name": "b"}]})", "/projects/y/z",
       "project-clone"},
      {R"({"dependentProjects": [{"name": "d"}], "starterProjects": [{"name": "s"}]})", "/projects/d", "project-clone"},
      {R"({"dependentProjects": [{"name": "d"}], "starterProjects": [{"name": "s"}],
           "attributes": {"controller.devfile.io/use-starter-project": "s"}})",
       "/projects/s", "project-clone"},
      {R"({"projects": [{"name": "a"}], "attributes": {"controller.devfile.io/project-clone": "disable"}})",
       "/projects/a", ""},
  }));
  const PodParts parts = parts_of(devfile_of(devfile));
  CHECK(value_of(parts.containers.at(0), "PROJECT_SOURCE") == source);
  CHECK(names_of(parts.init_containers) == init);
}

TEST_CASE("The clone container follows the config") {
  const Json devfile = devfile_of(R"({"projects": [{"name": "a"}]})");
  const Json clone = parts_of(devfile, config_of(R"({"imagePullPolicy": "Never", "projectClone": {"image": "mine",
      "env": [{"name": "FIRST"}], "resources": {"limits": {"cpu": 0}, "requests": {"cpu": 2}}}})"))
                         .init_containers.at(0);
  CHECK(clone["image"] == "mine");
  CHECK(clone["imagePullPolicy"] == "Never");
  CHECK_THAT(names_of(clone["env"]), Catch::StartsWith("FIRST ") && Catch::EndsWith(" DISPLAY PROJECTS_ROOT"));
  CHECK(clone["resources"] == R"({"limits": {"memory": "1Gi"}, "requests": {"cpu": "2", "memory": "128Mi"}})"_json);
  CHECK_THAT(parts_of(devfile, config_of(R"({"projectClone": {"resources": {"limits": {"memory": "1Mi"}}}})")).problem,
             Contains("projectClone has a memory request of 128Mi"));
}

TEST_CASE("A devfile with no container gives none, not even to clone its projects") {
  const PodParts parts = parts_of(R"({"projects": [{"name": "a"}], "components": [{"name": "v", "volume": {}}]})"_json);
  CHECK(parts.problem.empty());
  CHECK(parts.containers.empty());
  CHECK(parts.init_containers.empty());
}

TEST_CASE("A default amount yields to a given one that it would contradict") {
  const auto [container, limit, request] = GENERATE(table<const char*, const char*, const char*>({
      {"{}", "256Mi", "128Mi"},
      {R"({"memoryLimit": "1Gi"})", "1Gi", "128Mi"},
      {R"({"memoryLimit": "64Mi"})", "64Mi", "64Mi"},
      {R"({"memoryRequest": "1Gi"})", "1Gi", "1Gi"},
      {R"({"memoryRequest": "0"})", "256Mi", "0"},
  }));
  CHECK(
      container_resources(parse_json(container), config_of().get("workspace.defaultContainerResources")).requirements ==
      Json().with_path("limits.memory", limit).with_path("requests.memory", request));
}

TEST_CASE("Endpoints become ports, the routing's list, and URLs in the flattened file") {
  const Json devfile = devfile_of(R"({"components": [{"name": "bare", "container": {}}, {"name": "tools", "container": {
    "endpoints": [{"name": "web", "targetPort": 80, "secure": false, "annotation": {"a": "b"}},
                  {"name": "again", "targetPort": 80, "secure": true, "path": "/x", "exposure": "none"},
                  {"name": "longer-than-fifteen", "targetPort": 81, "protocol": "ws"}]}}]})");
  CHECK(parts_of(devfile).containers.at(1)["ports"] == R"([{"name": "web", "containerPort": 80, "protocol": "TCP"},
      {"name": "81-ws", "containerPort": 81, "protocol": "TCP"}])"_json);
  CHECK(endpoints_by_container(devfile) == R"({"tools": [
      {"name": "web", "targetPort": 80, "exposure": "public", "protocol": "http", "annotations": {"a": "b"}},
      {"name": "again", "targetPort": 80, "exposure": "none", "protocol": "http", "secure": true, "path": "/x"},
      {"name": "longer-than-fifteen", "targetPort": 81, "exposure": "public", "protocol": "ws"}]})"_json);
  const Json files =
      metadata_files(workspace_of(devfile), devfile, R"({"tools": [{"name": "web", "url": "http://a/"}]})"_json);
  CHECK_THAT(files["flattened.devworkspace.yaml"].string(), Contains("endpoint-url: http://a/\n      name: web\n"));
  CHECK_THAT(files["original.devworkspace.yaml"].string(), Contains("name: web") && !Contains("endpoint-url"));
}

TEST_CASE("Events make init containers, in the components' order, and hooks") {
  const PodParts parts = parts_of(devfile_of(R"({"projects": [{"name": "p"}],
    "components": [{"name": "a", "container": {}}, {"name": "b", "container": {}}, {"name": "c", "container": {}},
                   {"name": "d", "container": {}}],
    "commands": [{"id": "a", "apply": {"component": "a"}}, {"id": "b", "apply": {"component": "b"}},
                 {"id": "up", "exec": {"component": "c", "commandLine": "rise"}},
                 {"id": "down", "exec": {"component": "c", "commandLine": "fall"}}],
    "events": {"preStart": ["b", "a"], "postStart": ["up"], "preStop": ["down"]}})"));
  CHECK(names_of(parts.init_containers) == "project-clone a b");
  REQUIRE(names_of(parts.containers) == "c d");
  CHECK_THAT(parts.containers[0].get("lifecycle.postStart.exec.command").at(2).string(),
             Contains("rise") && !Contains("fall"));
  CHECK_THAT(parts.containers[0].get("lifecycle.preStop.exec.command").at(2).string(), Contains("fall"));
  CHECK(parts.containers[1]["lifecycle"].is_null());
}

TEST_CASE("An invalid devfile gives a problem that names its cause, and no containers") {
  const auto [devfile, problem] = GENERATE(table<const char*, const char*>({
      {R"({"components": [{"name": "a", "volume": {}}, {"name": "a", "container": {}}]})",
       R"(components are named "a")"},
      {R"({"components": [{"name": "a", "volume": {"size": "big"}}]})", R"("a" has the size "big")"},
      {R"({"components": [{"name": "a", "container": {"volumeMounts": [{"name": "a"}]}}]})",
       R"(mounts "a", which is not)"},
      {R"({"components": [{"name": "a", "container": {"env": [{"name": "PROJECT_SOURCE"}]}}]})", "sets PROJECT_SOURCE"},
      {R"({"components": [{"name": "a", "container": {"cpuLimit": "lots"}}]})", R"("lots" as an amount of cpu)"},
      {R"({"components": [{"name": "a", "container": {"cpuLimit": "1", "cpuRequest": "1001m"}}]})",
       "above its limit of 1"},
      {R"({"components": [{"name": "a", "container": {"memoryLimit": "0"}}]})", "above its limit of 0"},
      {R"({"components": [{"name": "a", "container": {"endpoints": [{"name": "e"}, {"name": "e"}]}}]})",
       R"(endpoint name "e")"},
      {R"({"components": [{"name": "a", "container": {"endpoints": [{"name": "e", "targetPort": 80}]}},
                          {"name": "b", "container": {"endpoints": [{"name": "f", "targetPort": 80}]}}]})",
       R"("b" uses port 80, as does component "a")"},
      {R"({"components": [{"name": "a", "container": {"annotation": {"deployment": {"k": "1"}}}},
                          {"name": "b", "container": {"annotation": {"deployment": {"k": "2"}}}}]})",
       R"(deployment annotation "k")"},
      {R"({"attributes": {"workspaceEnv": "A=1"}})", "workspaceEnv of the devfile is not a list"},
      {R"({"attributes": {"workspaceEnv": [{"name": "A", "value": 1}]}})", "a string value"},
      {R"({"attributes": {"workspaceEnv": [{"name": "A", "value": "1"}, {"name": "A"}]}})", R"(gives "A" a second)"},
      {R"({"projects": [{"name": "a"}], "dependentProjects": [{"name": "a", "clonePath": "b"}]})",
       R"(projects are named "a")"},
      {R"({"projects": [{"name": "a"}, {"name": "b", "clonePath": "a"}]})", R"(both cloned to "a")"},
      {R"({"attributes": {"controller.devfile.io/use-starter-project": "s"}})", R"("s", which is not among)"},
      {R"({"projects": [{"name": "a"}], "components": [{"name": "project-clone", "container": {}}]})", "is taken"},
      {R"({"events": {"preStart": ["c"]}})", R"(preStart command "c" is not defined)"},
      {R"({"events": {"preStart": ["c"]}, "commands": [{"id": "c", "exec": {}}]})", "not an apply command"},
      {R"({"events": {"preStop": ["c"]}, "commands": [{"id": "c", "composite": {}}]})", "not an exec command"},
      {R"({"events": {"postStart": ["c"]}, "commands": [{"id": "c", "exec": {"component": "x"}}]})", R"(names "x")"},
      {R"({"events": {"postStart": ["c"]}, "commands": [{"id": "c", "exec": {"env": [{"name": "A"}]}}]})", "has env"},
      {R"({"events": {"preStart": ["c"]},
           "commands": [{"id": "c", "apply": {"component": "tools"}}, {"id": "d", "exec": {"component": "tools"}}]})",
       R"(command "d" cannot use it)"},
  }));
  const PodParts parts = parts_of(devfile_of(devfile));
  CHECK_THAT(parts.problem, Contains(problem));
  CHECK(parts.containers.empty());
}

TEST_CASE("A small devfile cannot ask for a huge pod") {
  const std::string long_text(10'000, 'x');
  const Json exec = Json::object({{"component", "tools"}, {"commandLine", long_text}});
  const Json repeated = devfile_of("{}")
                            .with("commands", Json::array({Json::object({{"id", "c"}, {"exec", exec}})}))
                            .with_path("events.postStart", Items(1000, "c"));
  CHECK_THAT(parts_of(repeated).problem, Contains("past 128 KiB"));

  Items components;
  for (int i = 0; i < 200; ++i) components.push_back(R"({"container": {}})"_json.with("name", std::to_string(i)));
  const Json shared = Json::array({Json::object({{"name", "A"}, {"value", long_text}})});
  CHECK_THAT(parts_of(Json().with("components", components).with_path("attributes.workspaceEnv", shared)).problem,
             Contains("past 1024 KiB"));
}

TEST_CASE("What has no effect is a warning, and the devfile stays as it is") {
  const auto [text, warning] = GENERATE(table<const char*, const char*>({
      {R"({"events": {"postStop": ["c"]}})", "events.postStop"},
      {R"({"components": [{"name": "a", "container": {"dedicatedPod": true}}]})", R"(dedicatedPod of "a")"},
      {R"({"components": [{"name": "a", "container": {"image": "go:{{ tag }}"}}]})", R"("tag" in "a")"},
  }));
  const Resolved resolved = resolve(workspace_of(devfile_of(text)), config_of());
  CHECK(resolved.devfile == devfile_of(text));
  REQUIRE(resolved.warnings.size() == 1);
  CHECK_THAT(resolved.warnings[0], Contains(warning));
  CHECK(resolve(workspace_of(devfile_of(R"({"attributes": {"a": "{{b}}"}})")), config_of()).warnings.empty());
}

}  // namespace
}  // namespace reckon::devworkspace
