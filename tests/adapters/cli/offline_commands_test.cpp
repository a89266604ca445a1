// The commands that run the operator with no cluster.
#include <fstream>
#include <sstream>

#include "adapters/cli/render_command.hpp"
#include "adapters/cli/simulate_command.hpp"
#include "events/object.hpp"
#include "events/yaml.hpp"
#include "store/reader.hpp"
#include "tests/store/toy_journal.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

const std::string board = R"(apiVersion: tensorboard.kubeflow.org/v1alpha1
kind: Tensorboard
metadata:
  name: digits
spec:
  logspath: s3://runs/digits
)";
const std::string board_json = R"({"apiVersion": "tensorboard.kubeflow.org/v1alpha1", "kind": "Tensorboard",
    "metadata": {"name": "digits"}, "spec": {"logspath": "s3://runs/digits"}})";

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + by.size()))
    text.replace(at, part.size(), by);
  return text;
}

struct Terminal {
  int run(const RenderFlags& flags) {
    return render_command(
        flags, [](const char*) { return nullptr; }, console);
  }
  int render(const std::string& text) {
    std::ofstream(folder.path(), std::ios::binary) << text;
    return run({.files = {folder.path()}});
  }
  Json printed() const { return parse_yaml_documents(out.str(), "output"); }

  ToyDirectory folder;
  std::ostringstream out, errors;
  Console console{out, errors};
};

TEST_CASE_METHOD(Terminal, "render makes something of each system's examples, the same each time") {
  const auto [examples, kind, path] = GENERATE(table<std::string, std::string, std::string>({
      {"examples", "StatefulSet", "spec.template.spec.containers"},
      {"examples/devworkspaces", "Deployment", "spec.template.spec.volumes"},
      {"examples/tensorboards", "Service", "spec.ports"},
      {"examples/tinkerbell/install.yaml", "Workflow", "status.tasks"},
      {"examples/tinkerbell/install.yaml", "Job", "spec.tasks"},
  }));
  CAPTURE(examples, errors.str());
  CHECK(run({.files = {examples}}) == 0);
  CHECK_FALSE(printed().find("kind", kind).get(path).empty());
  Terminal again;
  again.run({.files = {examples}, .json = true});
  CHECK(parse_json(again.out.str())["items"] == printed());
}

TEST_CASE_METHOD(Terminal, "render reads a manifest however it was saved") {
  Terminal plain;
  plain.render(board);
  REQUIRE(object_name(plain.printed().find("kind", "Deployment")) == "digits");
  const std::string text = GENERATE_REF(
      "\xEF\xBB\xBF" + replaced(board, "\n", "\r\n"), replaced(board, "\n", "\r"),
      "# Logs\n---\n---\n" + board + "...\n---\n", board_json,
      R"({"apiVersion": "v1", "kind": "List", "items": [)" + board_json + "]}",
      "apiVersion: v1\nkind: List\nitems:\n- " + replaced(board, "\n", "\n  "),
      "x: &logs {logspath: s3://runs/digits}\n" + replaced(board, "logspath: s3://runs/digits", "<<: *logs"),
      replaced(board, "s3://runs/digits", "gs://other") + "---\n" + board,
      replaced(board, "  name:", "  uid: abc\n  resourceVersion: '7'\n  name:") + "status: {readyReplicas: 1}\n");
  CAPTURE(text);
  CHECK(render(text) == 0);
  CHECK(out.str() == plain.out.str());
}

TEST_CASE_METHOD(Terminal, "render names the file, line and cause of what it cannot use") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"a: 1\n b: 2\n", "data:2: a colon where no key can be"},
      {board + "---\n- 1\n", "data:8: this is no Kubernetes object"},
      {replaced(board, "kind: Tensorboard\n", ""), "data:1: kind must be set"},
      {replaced(board, "v1alpha1", "v1"), "data:1: a Tensorboard must have the apiVersion"},
      {replaced(board, "name: digits", "name: no"), "data:4: metadata.name must be text, and is false"},
      {replaced(board, "name: digits", "name: Digits"), "data:4: "},
      {replaced(board, "s3://runs/digits", "017"), "data:6: "},
      {board + "  replicas: 2\n", "data:7: a Tensorboard has no field spec.replicas"},
      {"apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Pod}\n", "data:4: this Pod has no metadata.name"},
      {replaced(board, "  name:", "  namespace: Team\n  name:"), "data:4: \"Team\" is no valid name for a namespace"},
      {replaced(board, "kind: Tensorboard", "kind: TensorBoard"), "data:2: the kind is spelt Tensorboard"},
      {replaced(board, "name: digits", R"(name: "a\0b")"), "is invalid"},
      {"```yaml\n" + board, "data:1: a character that no key or value can start with"},
      {"# Nothing\n", "the input has no objects"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(render(text), Contains(cause));
  CHECK(out.str().empty());
}

TEST_CASE_METHOD(Terminal, "render prints an object that ends in an error, says where it came from, and returns 1") {
  CHECK(render("---\n" + replaced(board, "s3:", "ftp:")) == 1);
  CHECK_THAT(errors.str(), Contains("data:2: Tensorboard digits: ") && Contains("ftp"));
  CHECK(printed().size() == 1);
}

TEST_CASE_METHOD(Terminal, "render makes up no devfile for one that it would have to download") {
  const std::string import = GENERATE("contributions: [{name: editor, uri: 'https://example.com/editor.yaml'}]",
                                      "template: {parent: {id: go, registryUrl: 'https://example.com'}}");
  CHECK(render(R"(apiVersion: workspace.devfile.io/v1alpha2
kind: DevWorkspace
metadata: {name: ada}
spec: {started: true, routingClass: cluster, )" +
               import + "}") == 1);
  CHECK_THAT(errors.str(), Contains("render downloads nothing"));
  CHECK_FALSE(printed().find("kind", "Deployment"));
}

// `more` goes into its devfile, after the first component.
std::string devworkspace(const std::string& more, const std::string& metadata = "") {
  return R"(apiVersion: workspace.devfile.io/v1alpha2
kind: DevWorkspace
metadata: {name: ada, )" +
         metadata + R"(}
spec:
  started: true
  routingClass: cluster
  template:
    components:
    - {name: tools, container: {image: tools}}
    )" + more +
         "\n";
}

const std::string inlined_map = R"(- {name: map, kubernetes: {deployByDefault: true,
        inlined: "{apiVersion: v1, kind: ConfigMap, metadata: {name: theme}, data: {a: b}}"}})";
const std::string imported = R"(parent: {kubernetes: {name: base}}
---
apiVersion: workspace.devfile.io/v1alpha2
kind: DevWorkspaceTemplate
metadata: {name: base}
spec:
    )";
const std::string scc = "attributes: {controller.devfile.io/scc: build}";

TEST_CASE_METHOD(Terminal, "render makes what needs admission, as for a creator who may do everything") {
  const auto [text, made] = GENERATE(table<std::string, std::string>({
      {devworkspace(inlined_map), "name: theme"},
      {devworkspace(imported + "components:\n    " + inlined_map), "name: theme"},
      {devworkspace(scc), "name: devworkspace-use-build"},
      {devworkspace(imported + scc), "name: devworkspace-use-build"},
      {devworkspace("", "annotations: {controller.devfile.io/restricted-access: 'true'}"), "creator: render"},
      {devworkspace(inlined_map, "labels: {controller.devfile.io/creator: ada}"), "creator: ada"},
  }));
  std::ofstream(folder.path()) << text;
  const int status = run({.files = {folder.path()}, .openshift = true});
  CAPTURE(text, errors.str());
  CHECK(status == 0);
  CHECK(printed().find("kind", "Deployment"));
  CHECK_THAT(out.str(), Contains("  " + made + "\n") || Contains("/" + made + "\n"));
  CHECK_THAT(out.str(), !Contains("reckon/authors") && !Contains("WebhookConfiguration"));
}

TEST_CASE_METHOD(Terminal, "render says what its cluster lacks for a DevWorkspace") {
  const auto [more, hint] = GENERATE(table<std::string, std::string>({
      {replaced(inlined_map, "ConfigMap", "LimitRange"), "only the kinds that reckon itself uses"},
      {scc, "with --openshift"},
  }));
  CHECK(render(devworkspace(more)) == 1);
  CHECK_THAT(errors.str(), Contains(hint));
}

TEST_CASE_METHOD(Terminal, "simulate counts seeds and failures") {
  CHECK(simulate_command({.seeds = "3..6", .json = true}, console) == 0);
  const Json summary = parse_json(out.str());
  CHECK(summary["seeds"] == 4);
  CHECK(summary["failed"] == 0);
  CHECK(summary["decisions"].integer() > 0);
}

TEST_CASE_METHOD(Terminal, "simulate keeps a journal, and never in a directory that has files") {
  CHECK(simulate_command({.seed = "1", .keep = folder.path()}, console) == 0);
  CHECK_THAT(out.str(), Contains("1 seed, 0 failed"));
  CHECK(number(JournalReader::open(folder.path()).last()) > 0);
  CHECK_THROWS_WITH(simulate_command({.seed = "1", .keep = folder.path()}, console), Contains("empty directory"));
}

TEST_CASE_METHOD(Terminal, "simulate refuses what is no seed or range") {
  const SimulateOptions options = GENERATE(values<SimulateOptions>({{},
                                                                    {.seed = "1", .seeds = "1..2"},
                                                                    {.seed = "-1"},
                                                                    {.seeds = "5"},
                                                                    {.seeds = "5..4"},
                                                                    {.seeds = "1..x"},
                                                                    {.seed = "1", .systems = {"none"}}}));
  CHECK_THROWS_AS(simulate_command(options, console), UsageError);
}

}  // namespace
}  // namespace reckon
