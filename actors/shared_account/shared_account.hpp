// The actor of a ServiceAccount that the config names, and that a namespace's workspaces therefore share.
//
// It makes the account for those who declare their use, and adds each as an owner, so that the account goes with the
// last. With no such user it only reports. One more user wakes no other.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const ActorKind& shared_account_actor();

// The rest is for a workspace's actor.

void want_shared_account(const View& view, std::string_view name, Wants& wants);
void use_shared_account(const View& view, Plan& plan, std::string_view name, const Json& annotations);

struct AccountReport {
  Json account;  // Its `imagePullSecrets` and `creationTimestamp`; null unless it exists and has our label.
  std::string problem;
  bool refused = false;
};
AccountReport shared_account_report(const View& view, std::string_view name);

}  // namespace reckon::devworkspace
