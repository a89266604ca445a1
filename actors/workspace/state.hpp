// A Workspace's state and its cause, from its StatefulSet, pod, claims and Warning Events.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/child.hpp"
#include "actors/common/view.hpp"

namespace reckon::workspace {

struct State {
  std::string_view name;
  std::string message;
  bool passing = false;  // Likely to change again within moments.
  bool routine = false;  // A step that every replacement of a pod goes through.
};

inline constexpr std::string_view awaiting_revision = "Waiting for a pod of the new revision";

enum class Revision : std::uint8_t { current, outdated, unknown };

std::vector<Key> claims_of(const Json& workspace);
Fact pod_of(const View& view, const Json& stateful_set);  // Null unless that StatefulSet owns it.
// Whether the pod was made from the template that we want. Unknown until the StatefulSet's controller has seen that.
Revision revision_of(const Json& pod, const ChildState& stateful_set);

State state_of(const View& view, const ChildState& stateful_set, const Json& pod);

}  // namespace reckon::workspace
