// The DevWorkspace system on the engine rig, with just enough of Kubernetes' own controllers to start a workspace.
#pragma once

#include <string>

#include "tests/support/engine_rig.hpp"

namespace reckon::devworkspace {

class Site {
 public:
  explicit Site(bool with_kubeflow = false);  // The engine is not started.

  static Key key(std::string_view kind, std::string_view name) { return {kind, "team", name}; }
  static Key workspace(std::string_view name) { return key("DevWorkspace", name); }
  static Key claim(std::string_view name = "claim-devworkspace") { return key("PersistentVolumeClaim", name); }

  // A started workspace with one container, whose id is its name; `change` is a merge patch.
  void add(const Key& key, const Json& change = {});
  void add(std::string_view name, const Json& change = {}) { add(workspace(name), change); }
  void configure(const Json& workspace_config);  // The global config's `workspace`.
  void add_pod(std::string_view name, std::string_view id, const Json& change = {});  // Running, on the shared claim.
  void terminate(const Key& claim);  // Deletes it, while something holds it.

  // Lets time pass, in which each Deployment comes to have the replicas that it asks for, ready if `pods_start`.
  void run(Duration time = 5s);

  Json get(const Key& key) const { return rig.cluster.get(key); }
  std::string phase(std::string_view name) const { return get(workspace(name)).get("status.phase").string(); }
  std::string message(std::string_view name) const { return get(workspace(name)).get("status.message").string(); }
  Json condition(std::string_view name, std::string_view type) const;
  std::size_t count(std::string_view request);  // Of those since the last call that start so.

  EngineRig rig;
  FakeCluster& cluster = rig.cluster;
  bool pods_start = true;
};

Json with_attribute(std::string_view name, const Json& value);  // For `add`; the name follows "controller.devfile.io/".

}  // namespace reckon::devworkspace
