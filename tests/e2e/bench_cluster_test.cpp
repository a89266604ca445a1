// `reckon bench --cluster` on a real API server.
#include <csignal>

#include "events/object.hpp"
#include "tests/e2e/rig/operator.hpp"
#include "tests/e2e/rig/sandbox.hpp"
#include "tests/support/catch.hpp"

namespace reckon {
namespace {

constexpr std::string_view run_label = "reckon/bench-run";

rig::Arguments bench(const rig::ControlPlane& plane, const rig::Arguments& flags) {
  rig::Arguments command{rig::reckon_binary(), "bench", "--kubeconfig", plane.kubeconfig("admin"), "--context", "rig"};
  command.insert(command.end(), flags.begin(), flags.end());
  return command;
}

std::size_t left_of_runs(rig::Client& client) {
  return client.list("Namespace", "", run_label).size() + client.list("WorkspaceKind", "", run_label).size();
}

}  // namespace

TEST_CASE("a load on a real cluster leaves nothing behind and spares all else, however it ends") {
  rig::Sandbox box;
  const rig::Operator reckon(box.plane);
  box.client.apply(box.kind());
  box.client.apply(box.workspace("ada"));
  const Json bystander = box.await_state("ada", "Running");
  const rig::Folder folder;
  const rig::Arguments endless =
      bench(box.plane, {"--cluster", "--count=1", "--scenario=churn", "--rate=0.01", "--duration=1h"});

  // All at once, since a namespace takes seconds to go; and no run may remove another's objects.
  rig::Process interrupted(endless, {}, folder / "interrupted");
  rig::Process killed(endless, {}, folder / "killed");
  rig::eventually("both loads have begun", [&] { return box.client.list("Workspace").size() >= 3; });
  killed.signal(SIGKILL);
  interrupted.signal(SIGINT);
  const rig::Output whole = rig::run(bench(box.plane, {"--cluster", "--start-pods", "--count=3", "--json"}));
  CAPTURE(whole.err);
  CHECK(whole.status == 0);
  CHECK_THAT(whole.err, Catch::Contains("this run creates 1 namespace") && Catch::Contains("removed 1 WorkspaceKind"));
  CHECK(interrupted.wait() == 1);

  CHECK(rig::run(bench(box.plane, {"--cleanup", "--run=another"})).status == 0);
  CHECK(rig::run(bench(box.plane, {"--cleanup", "--run", ""})).status == 2);
  CHECK(left_of_runs(box.client) == 2);  // The namespace and the kind of the run that was killed.
  box.client.apply(parse_json(R"({"apiVersion": "v1", "kind": "Namespace",
      "metadata": {"name": "reckon-bench-old-0-copy", "labels": {"reckon/bench-run": "old"}}})"));
  CHECK(rig::run(bench(box.plane, {"--cleanup"})).status == 0);
  CHECK(left_of_runs(box.client) == 1);  // Somebody's copy.
  CHECK_FALSE(is_terminating(box.client.get({"Namespace", "", "reckon-bench-old-0-copy"})));

  for (const std::string_view kind : {"Namespace", "WorkspaceKind"}) {
    const Json spared = box.client.get({kind, "", box.ns});
    REQUIRE(spared);
    CHECK_FALSE(is_terminating(spared));
  }
  CHECK(box.client.get(box.key("Workspace", "ada")) == bystander);
}

}  // namespace reckon
