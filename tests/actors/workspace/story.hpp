#pragma once

#include "actors/workspace/system.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/story.hpp"
#include "tests/support/workspace_samples.hpp"

namespace reckon {

struct WorkspaceStory : Story {
  WorkspaceStory() : Story(workspaces_system(), Key("Workspace/team/ada")) {
    cluster.put(key, samples::workspace());
    change_kind(Json::object());
  }

  // Merges `changes` into the kind's spec.
  void change_kind(const Json& changes) {
    kind = apply_merge_patch(kind, changes).with("uid", "kind").with("generation", kind["generation"].integer() + 1);
    hear(Key("WorkspaceKind/lab"), kind);
  }
  void change_spec(const char* changes) { cluster.patch(key, Json::object({{"spec", parse_json(changes)}})); }
  Json child(std::string_view child_kind) const { return cluster.get(cluster.only(child_kind)); }
  Key start_pod(const Json& status = samples::ready_pod_status()) {
    settle();
    return samples::start_pod(cluster, cluster.only("StatefulSet"), status);
  }

  Json kind = samples::kind()["spec"];
};

}  // namespace reckon
