#include <string>

#include "actors/devfile/flatten/document.hpp"
#include "actors/devfile/flatten/references.hpp"
#include "actors/devfile/resolve.hpp"
#include "events/yaml.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

Json yaml(const std::string& text) { return parse_yaml_documents(text, "test").at(0); }

// `templates` are the specs in the workspace's namespace, by name.
Resolved resolved(const Json& spec, const Json& templates = {}, const Json& config = {}) {
  Imports imports;
  visit_imports(spec["template"], spec["contributions"], "team", [&](const Reference& reference) {
    const Json found = templates[reference.name];
    imports[reference.address()] = {found, found ? "" : "it is missing"};
    return Items{found};
  });
  return resolve(Json::object({{"spec", spec}}).with_path("metadata.namespace", "team"), config, imports);
}

Json flat(const std::string& spec, const std::string& templates = "{}", const std::string& config = "{}") {
  const Resolved result = resolved(yaml(spec), yaml(templates), yaml(config));
  REQUIRE(result.problem.empty());
  return result.devfile;
}

std::string names_in(const Json& list) {
  std::string names;
  for (const Json& element : list.items()) (names += names.empty() ? "" : " ") += element["name"].str();
  return names;
}

Json plugin(const std::string& name) {
  return yaml("{name: " + name + ", plugin: {kubernetes: {name: " + name + "}}}");
}
Json devfile_with(const Items& components) { return Json::object({{"components", components}}); }

TEST_CASE("A parent comes first, then contributions, plugins and the devfile, each marked by its outermost import") {
  const Json devfile = flat(R"(
    contributions: [{name: editor, kubernetes: {name: ide}}]
    template:
      parent: {kubernetes: {name: base}}
      components: [{name: own, container: {}}, {name: extra, plugin: {kubernetes: {name: outer}}}]
      events: {postStart: [mine, shared]})",
                            R"(
    base: {components: [{name: a, container: {}}], events: {postStart: [shared]}, attributes: {from: base}}
    ide: {components: [{name: b, container: {}}], variables: {v: first}}
    outer: {components: [{name: d, container: {}}, {name: x, plugin: {kubernetes: {name: inner}}}], variables: {v: last}}
    inner: {components: [{name: c, container: {}}]})");
  CHECK(names_in(devfile["components"]) == "a b c d own");
  Items importers;
  for (const Json& component : devfile["components"].items())
    importers.push_back(component["attributes"][imported_by_attribute]);
  CHECK(Json(importers) == yaml("[parent, editor, extra, extra, null]"));
  CHECK(devfile.with("components", {}) ==
        yaml("{events: {postStart: [shared, mine]}, attributes: {from: base}, variables: {v: last}}"));
}

TEST_CASE("An override merges into what it names") {
  const auto [original, change, result] = GENERATE(table<std::string, std::string, std::string>({
      {"container: {image: a, args: [x, z], env: [{name: A, value: a}, {name: B, value: b}]}",
       "container: {args: [q], env: [{name: C, value: 3}, {name: B, value: c}]}",
       "container: {image: a, args: [q], env: [{name: C, value: '3'}, {name: A, value: a}, {name: B, value: c}]}"},
      {"container: {image: a, args: [x], mountSources: true}", "container: {image: '', args: [], mountSources: false}",
       "container: {image: a, args: [x], mountSources: false}"},
      {"container: {image: a}", "volume: {}", "volume: {}"},
      {"container: {endpoints: [{name: e, targetPort: 1, attributes: {kept: 1, map: {a: 1}}}]}",
       "container: {endpoints: [{name: e, attributes: {map: {b: 2}}}]}",
       "container: {endpoints: [{name: e, targetPort: 1, attributes: {kept: 1, map: {b: 2}}}]}"},
      {"image: {dockerfile: {uri: u, buildContext: c}}", "image: {dockerfile: {devfileRegistry: {id: i}}}",
       "image: {dockerfile: {devfileRegistry: {id: i}, buildContext: c}}"},
  }));
  const Json devfile = flat("template: {parent: {kubernetes: {name: base}, components: [{name: c, " + change + "}]}}",
                            "base: {components: [{name: c, " + original + "}]}");
  CHECK(devfile["components"].at(0).with("attributes", {}) == yaml("{name: c, " + result + "}"));
}

TEST_CASE("A parent's variables can be overridden alone") {
  const Json devfile = flat("template: {parent: {kubernetes: {name: base}, variables: {tag: new}}}",
                            "base: {variables: {tag: old}, components: [{name: c, container: {image: 'i:{{tag}}'}}]}");
  CHECK(devfile["components"].at(0).get("container.image") == "i:new");
}

TEST_CASE("Volumes of one name become the largest, and last if any does") {
  const auto [own, imported, result] = GENERATE(table<std::string, std::string, std::string>({
      {"{size: 1Gi, ephemeral: true}", "{size: 2000M}", "{size: 2000M}"},
      {"{size: 1Gi, ephemeral: true}", "{size: 1G, ephemeral: true}", "{size: 1Gi, ephemeral: true}"},
      {"{}", "{size: 1Mi, ephemeral: true}", "{size: 1Mi}"},
      {"{ephemeral: true}", "{ephemeral: false}", "{ephemeral: false}"},
  }));
  const Json devfile =
      flat("template: {parent: {kubernetes: {name: base}}, components: [{name: v, volume: " + own + "}]}",
           "base: {components: [{name: v, volume: " + imported + "}]}");
  CHECK(devfile["components"] == yaml("[{name: v, volume: " + result + "}]"));
}

TEST_CASE("What cannot be flattened is refused with its cause") {
  const Json templates = yaml(R"(
    base: {components: [{name: shared, container: {}}], attributes: {taken: 1}}
    nested: {parent: {kubernetes: {name: base}}}
    loop: {components: [{name: again, plugin: {kubernetes: {name: loop, namespace: team}}}]}
    odd: {components: [{name: v, volume: {size: huge}}]}
    merged:
      components: [{name: m, attributes: {controller.devfile.io/container-contribution: true}, container: {}}]
      commands: [{id: init, apply: {component: m}}])");
  const std::string target = "attributes: {controller.devfile.io/merge-contribution: true}, container: {}";
  const auto [devfile, cause] = GENERATE_COPY(table<std::string, std::string>({
      {"parent: {}", "one of kubernetes, uri and id"},
      {"parent: {id: go}", "registryUrl"},
      {"parent: {uri: 'file:///devfile.yaml'}", "not an http or https URL"},
      {"parent: {uri: 'http://a.test/" + std::string(max_url_bytes, 'x') + "'}", "2048 bytes"},
      {"parent: {kubernetes: {name: a/b}}", "not the name of a template"},
      {"parent: {kubernetes: {name: gone}}", R"(the parent from "team/gone": it is missing)"},
      {"parent: {kubernetes: {name: nested}}", "parent of its own"},
      {"parent: {kubernetes: {name: base}, commands: [{id: stray}]}", R"(no "stray" in commands)"},
      {"parent: {kubernetes: {name: base}, components: [{name: shared, container: {env: 1}}]}", "env\" must be a list"},
      {"parent: {kubernetes: {name: base}, components: [{name: shared, plugin: {id: x}}]}", "cannot make a plugin"},
      {"parent: {kubernetes: {name: base}}, components: [{name: shared, container: {}}]", R"("shared" in components)"},
      {"parent: {kubernetes: {name: base}}, attributes: {taken: 2}", R"("taken" in attributes)"},
      {"parent: {kubernetes: {name: base}}, components: [{name: p, plugin: {kubernetes: {name: base}}}]",
       R"(the parent and the plugin "p")"},
      {"components: [{name: p, plugin: {kubernetes: {name: loop}}}]", R"("p" -> "again" form a cycle)"},
      {"parent: {kubernetes: {name: odd}}, components: [{name: v, volume: {}}]", "huge"},
      {"parent: {kubernetes: {name: merged}}, components: [{name: own, container: {}}]", R"(apply command "init")"},
      {"components: [{name: a, " + target + "}, {name: b, " + target + "}]", R"("a" and "b")"},
      {"components: [{name: a, attributes: {controller.devfile.io/container-contribution: perhaps}, container: {}}]",
       "true or false"},
  }));
  CHECK_THAT(resolved(yaml("template: {" + devfile + "}"), templates).problem, Contains(cause));
}

TEST_CASE("Imports are limited in depth, number and size") {
  const auto problem = [](std::size_t depth, std::size_t breadth, std::size_t bytes) {
    Json templates = Json::object({{"t0", Json().with_path("variables.ballast", std::string(bytes, 'x'))}});
    for (std::size_t level = 1; level <= depth; ++level) {
      const Items plugins(breadth, plugin("t" + std::to_string(level - 1)));
      templates = templates.with("t" + std::to_string(level), devfile_with(plugins));
    }
    return resolved(Json::object({{"template", templates["t" + std::to_string(depth)]}}), templates).problem;
  };
  CHECK(problem(max_import_depth, 1, 1).empty());
  CHECK_THAT(problem(max_import_depth + 1, 1, 1), Contains("8 deep"));
  CHECK(problem(1, max_imports, 1).empty());
  CHECK_THAT(problem(max_import_depth, 50, 1), Contains("64 imports"));
  CHECK_THAT(problem(1, 4, max_imported_bytes / 3), Contains("1024 KiB"));
}

TEST_CASE("Only what stands before a URL's host is a login") {
  CHECK(without_login("https://a:b@c@r.test/x") == "https://***@r.test/x");
  CHECK(without_login("token@r.test") == "***@r.test");
  for (const char* url : {"https://r.test/go@1", "https://r.test?by=a@b", "team/base", ""})
    CHECK(without_login(url) == url);
}

TEST_CASE("A registry's devfile is under its /devfiles") {
  const auto [import, url] = GENERATE(table<std::string, std::string>({
      {"{id: go, registryUrl: 'https://r.test'}", "https://r.test/devfiles/go"},
      {"{id: '/a b/c?', registryUrl: 'https://r.test/v2/?k=1#f'}", "https://r.test/v2/devfiles/a%20b/c%3F?k=1"},
      {"{uri: 'HTTP://r.test/a b|c#f'}", "HTTP://r.test/a%20b%7Cc"},
  }));
  CHECK(reference_of(yaml(import), "team").url == url);
}

TEST_CASE("A contribution's amounts are added to those that its target has") {
  const auto [own, added, result] = GENERATE(table<std::string, std::string, std::string>({
      {"memoryLimit: 1536Mi, cpuLimit: '0.5'", "memoryLimit: 512Mi, cpuLimit: 1500m",
       "memoryLimit: 2Gi, memoryRequest: 100Mi, cpuLimit: '2'"},
      {"", "memoryLimit: 1Gi, cpuLimit: '1'", "memoryLimit: 1224Mi, memoryRequest: 100Mi"},
      {"memoryLimit: 50M", "memoryLimit: 1Mi", "memoryLimit: '51048576', memoryRequest: 50M"},
      {"memoryRequest: 1Gi", "memoryLimit: 1Gi", "memoryLimit: 2Gi, memoryRequest: 1Gi"},
  }));
  const Json devfile =
      flat("{contributions: [{name: e, kubernetes: {name: e}}], template: {components: [{name: own, container: {" +
               own + "}}]}}",
           "e: {components: [{name: c, attributes: {controller.devfile.io/container-contribution: true}, container: {" +
               added + "}}]}",
           "workspace: {defaultContainerResources: {limits: {memory: 200Mi, cpu: '0'}, requests: {memory: 100Mi}}}");
  CHECK(devfile["components"].size() == 1);
  CHECK(devfile["components"].at(0)["container"] == yaml("{" + result + "}"));
}

TEST_CASE("A contribution joins the first container that takes it, with its commands, despite an unknown variable") {
  const Json devfile = flat(R"(
    contributions: [{name: editor, kubernetes: {name: ide}}]
    template:
      components:
        - {name: shy, attributes: {controller.devfile.io/merge-contribution: "false"}, container: {}}
        - {name: main, container: {image: "{{unknown}}", env: [{name: OWN, value: a}]}}
        - {name: later, container: {}})",
                            R"(
    ide:
      commands: [{id: run, exec: {component: runtime}}]
      components:
        - {name: injector, container: {}}
        - name: runtime
          attributes: {controller.devfile.io/container-contribution: true, note: kept}
          container: {image: unused, env: [{name: ADDED, value: b}]})");
  CHECK(names_in(devfile["components"]) == "injector shy main later");
  CHECK(devfile["components"].at(2) == yaml(R"(
    name: main
    attributes: {controller.devfile.io/merged-contributions: editor, note: kept}
    container: {image: "{{unknown}}", env: [{name: ADDED, value: b}, {name: OWN, value: a}]})"));
  CHECK(devfile["commands"].at(0).get("exec.component") == "main");
}

TEST_CASE("A variable is replaced once, and an unknown one stays with a warning") {
  const auto [written, result, warns] = GENERATE(table<std::string, std::string, bool>({
      {"{{a}}-{{ a }}{{empty}}", "1-1", false},
      {"{{nested}} {{a}}", "{{a}} 1", false},
      {"{{\n a\n}}", "1", false},
      {"{{ x\n y {{a}} }}", "{{ x\n y 1 }}", false},
      {"{{x {{\na}}", "{{x 1", false},
      {"{{x\ny}} {{a", "{{x\ny}} {{a", false},
      {"{{b}}{{a}}", "{{b}}1", true},
  }));
  const Json command = Json::object({{"id", "c"}}).with_path("exec.commandLine", written);
  const Json devfile = yaml("variables: {a: '1', empty: '', nested: '{{a}}'}").with("commands", Json::array({command}));
  const Resolved outcome = resolved(Json::object({{"template", devfile}}));
  CHECK(outcome.devfile["commands"].at(0).get("exec.commandLine") == result);
  CHECK(outcome.warnings.size() == (warns ? 1U : 0U));
}

TEST_CASE("Variables reach remotes and their names, but no attribute or reference, and cannot blow a devfile up") {
  const Json devfile = flat(R"(template:
    variables: {v: up}
    projects: [{name: p, attributes: {a: "{{v}}"}, git: {remotes: {"{{v}}": "https://{{v}}.test"}}}]
    commands: [{id: c, exec: {component: "{{v}}"}}])");
  CHECK(devfile["projects"] == yaml("[{name: p, attributes: {a: '{{v}}'}, git: {remotes: {up: 'https://up.test'}}}]"));
  CHECK(devfile["commands"].at(0).get("exec.component") == "{{v}}");

  const Json large = yaml("commands: [{id: c, exec: {commandLine: '{{v}}{{v}}{{v}}'}}]")
                         .with_path("variables.v", std::string(400'000, 'x'));
  CHECK_THAT(resolved(Json::object({{"template", large}})).problem, Contains("Variables add over"));
}

TEST_CASE("The default template serves a workspace with no components, which keeps only its projects") {
  const std::string config = R"(workspace: {defaultTemplate:
      {components: [{name: usual, container: {}}], projects: [{name: first}], attributes: {a: 1, b: 1}}})";
  CHECK(flat("template: {projects: [{name: own}], attributes: {b: 2}, commands: [{id: dropped}]}", "{}", config) ==
        yaml("{components: [{name: usual, container: {}}], projects: [{name: first}, {name: own}], "
             "attributes: {a: 1, b: 1}}"));
  CHECK_THAT(resolved(yaml("template: {attributes: {b: 2}}"), {}, yaml(config)).notice, Contains("attributes"));
  CHECK(names_in(flat("template: {components: [{name: own}]}", "{}", config)["components"]) == "own");
}

TEST_CASE("Only what admission has seen counts as written") {
  const Json spec = yaml(R"(template:
    parent: {kubernetes: {name: base}}
    attributes: {own: 1}
    components: [{name: varied, container: {image: "{{v}}"}}, {name: plain, container: {}}])");
  const Json templates =
      yaml("base: {variables: {v: x}, attributes: {theirs: 1}, components: [{name: c, volume: {}}]}");
  const Json workspace = Json::object({{"spec", spec}});
  const Json devfile = resolved(spec, templates).devfile;
  for (const Json& component : devfile["components"].items())
    CHECK(is_as_written(workspace, component) == (component["name"] == "plain"));
  CHECK(is_attribute_as_written(workspace, devfile, "own"));
  CHECK_FALSE(is_attribute_as_written(workspace, devfile, "theirs"));
}

TEST_CASE("A download is a devfile, a DevWorkspace or a template, of which only the known fields count") {
  const std::string text = GENERATE(
      "{schemaVersion: 2.2.0, metadata: {name: n}, components: [{name: c, odd: 1, container: {cpuLimit: 2, args: ~}}]}",
      "{kind: DevWorkspaceTemplate, spec: {components: [{name: c, container: {CPULimit: '2'}}]}}",
      R"({"kind": "DevWorkspace", "spec": {"template": {"components": [{"name": "c", "container": {"cpuLimit": 2}}]}}})");
  CHECK(read_document(text).devfile == yaml("components: [{name: c, container: {cpuLimit: '2'}}]"));
}

TEST_CASE("A download that is something else is refused with its cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"", "not a devfile"},
      {"<html>Sign in</html>", "not a devfile"},
      {"{a: [", "not YAML"},
      {"schemaVersion: 1.0.0", "1.0.0"},
      {"{schemaVersion: 2.1.0, components: [{container: {}}]}", R"("components[0].name" must be given)"},
      {"{schemaVersion: 2.1.0, components: [{name: c, container: {endpoints: [{name: e, targetPort: web}]}}]}",
       R"("components[0].container.endpoints[0].targetPort" must be a whole number)"},
  }));
  CHECK_THAT(read_document(text).problem, Contains(cause));
}

}  // namespace
}  // namespace reckon::devworkspace
