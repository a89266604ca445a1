// The actor that keeps the Roles and RoleBindings which a namespace's DevWorkspaces share: those that all get, and one
// of each for every SCC in use. Its key names no object.
//
// Each workspace declares what it needs, and hears only of its own ServiceAccount: one that comes or goes wakes no
// other. Subjects that others have added stay. The last workspace to leave takes the Role and the bindings with it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const ActorKind& access_actor();
std::vector<const Source*> access_sources();

// The rest is for a workspace's actor, whose subject exists. `account` is the name of its ServiceAccount.

void want_access(const View& view, std::string_view account, Wants& wants);

// To be called in every decision, whatever the phase. A workspace that is not terminating keeps the Role in being.
// With an `account` it has that bound, also to the SCC that admission has cleared, and while terminating has it unbound
// from all. Pass one for as long as the workspace has the RBAC finalizer, also when it is stopped, and an empty one
// otherwise.
void declare_access(const View& view, Plan& plan, std::string_view account);

struct Access {
  bool granted = false;   // The account is bound.
  bool released = false;  // Nothing is left of a terminating workspace's access, so its finalizer may go.
  std::string problem;    // What stands in the way of either.
};
Access access_of(const View& view, std::string_view account);

}  // namespace reckon::devworkspace
