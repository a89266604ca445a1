// Where an end-to-end test case starts:
//
//   rig::Sandbox box;
//   rig::Operator reckon(box.plane);
//   box.client.apply(box.kind());
//   box.client.apply(box.workspace("ada"));
//   box.await_state("ada", "Running");
#pragma once

#include <string>

#include "tests/e2e/rig/control_plane.hpp"

namespace reckon::rig {

// Started on first use, and shared by the test cases of one program.
ControlPlane& shared_plane();

// Waits until a Workspace has that state and returns it. A failure shows the status that it had instead.
Json await_state(Client& client, const Key& workspace, const std::string& state);

// A new namespace. When it ends, it goes with all Workspaces in it and every WorkspaceKind, so that the next test's
// operator has nothing else to work on. Declare it before any Operator.
class Sandbox {
 public:
  explicit Sandbox(ControlPlane& on = shared_plane());
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  // These build objects and store nothing. Vary them with Json::with_path.

  // Named like the namespace. It has the port "web", the images "one" and "two", and the pod config "small".
  Json kind() const;
  Json claim(const std::string& name) const;
  // Of that kind, on the image "one", with a home claim if one is named.
  Json workspace(const std::string& name, const std::string& home = {}) const;

  Key key(std::string_view kind, std::string_view name) const { return {kind, ns, name}; }
  Json await_state(const std::string& workspace, const std::string& state);
  // Waits until the namespace has that many Workspaces, and all are in that state.
  void await_all(std::size_t count, const std::string& state);
  // The StatefulSets, Services, Pods or other children that carry a Workspace's label.
  Items children(std::string_view kind, const std::string& workspace);

  ControlPlane& plane;
  Client& client;
  const std::string ns;
};

}  // namespace reckon::rig
