// The ServiceAccount that a workspace runs as, and the Secrets with which its images are pulled.
#pragma once

#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

std::string account_name(const std::string& id, const Json& config);  // The config's, or else the workspace's own.

// For a workspace that is started and not terminating, once the configs have answered.
void want_account(const View& view, const Json& config, Wants& wants);

Progress service_account_phase(Start& start);
Progress pull_secrets_phase(Start& start);  // It has no message if there are none.

Json pull_secrets(const Start& start);  // For the pod: the routing's, then the account's and the labelled, by name.

}  // namespace reckon::devworkspace
