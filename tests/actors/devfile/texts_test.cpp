// The texts that others interpret are given to an interpreter: scripts to sh, and YAML to yaml-cpp.
#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <fstream>

#include "actors/devfile/scripts.hpp"
#include "events/yaml_text.hpp"
#include "tests/actors/devfile/shell.hpp"
#include "tests/support/catch.hpp"

namespace reckon::devworkspace {
namespace {

TEST_CASE("A hook's commands run in order in one shell, and the last gives the status") {
  const Shell shell;
  const Items execs{exec("word='it'\\''s' # a comment"), exec("false"), exec("echo \"$word\"\necho oops >&2"),
                    exec("(exit 7)")};
  CHECK(shell.run(pre_stop_script(execs)) == 7);
  CHECK(shell.read("output") == "it's\n");

  CHECK(shell.run(post_start_script(execs, shell.folder)) == 7);
  CHECK(shell.read("output").empty());
  CHECK(shell.read("poststart-stdout.txt") == "it's\n");
  CHECK(shell.read("poststart-stderr.txt") == "oops\n");
}

TEST_CASE("The end of one command line does not run into the next") {
  const Shell shell;
  const char* first = GENERATE("true &", "true \\", "", "# nothing");
  CHECK(shell.run(pre_stop_script({exec(first), exec("echo next; wait")})) == 0);
  CHECK(shell.read("output") == "next\n");
}

TEST_CASE("A working directory is text in which only variables are expanded") {
  const auto [written, meant] = GENERATE(table<std::string, std::string>({
      {"${ROOT}/a b", "a b"},
      {"$ROOT/a", "a"},
      {"~/a", "a"},
      {"${UNSET:-a/b}", "a/b"},
      {"-P", "-P"},
      {"a; echo b", "a; echo b"},
      {"$(echo a)`echo b`", "$(echo a)`echo b`"},
      {"${UNSET:-$(echo a)}", "${UNSET:-$(echo a)}"},
      {"'\"\\*\n$1${$", "'\"\\*\n$1${$"},
  }));
  CAPTURE(written);
  const Shell shell;
  std::filesystem::create_directories(shell.folder + "/" + meant);
  CHECK(shell.run(pre_stop_script({exec("echo here >mark", written)})) == 0);
  CHECK(shell.read(meant + "/mark") == "here\n");
}

TEST_CASE("A command whose directory is missing still runs, as with upstream, and the log says so") {
  const Shell shell;
  CHECK(shell.run(post_start_script({exec("echo one; echo two", "missing")}, shell.folder)) == 0);
  CHECK(shell.read("poststart-stdout.txt") == "one\ntwo\n");
  CHECK_THAT(shell.read("poststart-stderr.txt"), Contains("missing"));
}

TEST_CASE("Ask-pass prints the passphrase, or says that there is none") {
  const Shell shell;
  const std::string file = shell.folder + "/the key's phrase";
  CHECK(shell.run(ask_pass_script(file)) == 1);
  CHECK(shell.read("output").empty());
  CHECK_THAT(shell.read("errors"), Contains(file));

  std::ofstream(file) << "open $esame";
  CHECK(shell.run(ask_pass_script(file)) == 0);
  CHECK(shell.read("output") == "open $esame");
}

TEST_CASE("YAML is written in blocks, and a string that could be read as something else is quoted") {
  CHECK(to_yaml(R"({"a": [{"b": {"c": 1}, "d": [[true, null], {}, []]}], "image": "quay.io/go:1", "real": 1e30,
                    "texts": ["", "No", "1.0", "2001-02-03", "a: b", "a:", "~", "\u0085é"]})"_json) == R"(a:
- b:
    c: 1
  d:
  - - true
    - null
  - {}
  - []
image: quay.io/go:1
real: 1.0e+30
texts:
- ""
- "No"
- "1.0"
- "2001-02-03"
- "a: b"
- "a:"
- "~"
- "\u0085é"
)");
}

TEST_CASE("Any text comes back from YAML as it was, as a key and as a value") {
  const std::vector<std::string> pieces{"a",  " ", ":", "#",    "-",      "\n",     "\t", "\"",
                                        "\\", "'", "{", "\x7f", "\u2028", "\ufeff", "😀",  std::string(1100, 'k')};
  for (const std::string& first : pieces) {
    for (const std::string& second : pieces) {
      const std::string text = first + second;
      const std::string yaml = to_yaml(Json::array({Json::object({{text, Json::array({text})}})}));
      CAPTURE(yaml);
      CHECK(YAML::Load(yaml)[0][text][0].Scalar() == text);
    }
  }
}

}  // namespace
}  // namespace reckon::devworkspace
