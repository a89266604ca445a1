// The one writer of a namespace's merged git credentials and gitconfig. Its key names no object.
//
// They hold what is meant for any of the started workspaces that have declared themselves, and go when that is
// nothing. While there is no such workspace they stay as they are, until their last source goes.
#pragma once

#include <string>
#include <vector>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const ActorKind& git_actor();

// The rest is for a workspace's actor.

struct GitUse {
  bool waits = false;  // It wants to hear when they are right. Others are not woken by a new value.
  bool holds = false;  // Its pod will go on mounting them, so they are emptied rather than deleted.
};
void want_git(const View& view, const GitUse& use, Wants& wants);
void use_git(const View& view, Plan& plan, const GitUse& use);

struct GitReport {
  bool ready = false;   // For one that waits.
  std::string problem;  // Why they cannot be made right.
  bool refused = false;
  std::vector<std::string> warnings;  // The problem, and how they differ from what is meant for this workspace.
};
GitReport git_report(const View& view);

}  // namespace reckon::devworkspace
