// ./dev demo: a short story on a real API server. All that it prints is read back from the cluster or the journal.
#include <fmt/core.h>

#include <cstdio>
#include <thread>

#include "tests/e2e/demo/story.hpp"

namespace reckon::rig {
namespace {

void stay(ControlPlane& plane, Operator& reckon) {
  fmt::print(R"(
It all stays up until Ctrl-C. In another terminal:

  export KUBECONFIG={0}
  {1} get workspaces,pods --namespace notebooks
  {1} patch workspace mary --namespace notebooks --type merge --patch '{{"spec": {{"paused": true}}}}'
  {2} log {3} --object Workspace/notebooks/mary
  {2} replay {3}
)",
             plane.kubeconfig("admin"), find_program("kubectl"), reckon_binary(), reckon.data_dir());
  while (!interrupted()) {
    reckon.process().require_running();
    std::this_thread::sleep_for(200ms);
  }
}

void demonstrate(bool staying) {
  fmt::print("Starting etcd, kube-apiserver, kube-controller-manager and a stand-in node on loopback.\n");
  ControlPlane plane;
  fmt::print("Starting reckon, with the permissions of deploy/ and no others.\n");
  Operator reckon(plane);
  tell_story(plane, reckon);
  if (staying) stay(plane, reckon);
}

}  // namespace
}  // namespace reckon::rig

int main(int argc, char** argv) {
  const bool staying = argc == 2 && std::string_view(argv[1]) == "--stay";
  if (argc > 1 && !staying) {
    fmt::print(stderr, "Usage: reckon_demo [--stay]\n");
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  reckon::rig::catch_interrupts();
  try {
    reckon::rig::demonstrate(staying);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "\nThe demo {}: {}\n", reckon::rig::interrupted() ? "stopped" : "FAILED", error.what());
    return 1;
  }
}
