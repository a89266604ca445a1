// The phases that give a pod what its namespace has labelled for it. actors/automount/ works out what that is.
#pragma once

#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

// For a workspace that is started and not terminating. The first comes once the configs have answered; the second
// in every decision, so that a pod's git configuration stays whichever phase waits.
void want_automounts(const View& view, const std::string& id, const Json& config, Wants& wants);
void declare_automounts(const View& view, Plan& plan, const std::string& id);

Progress ssh_agent_phase(Start& start);  // Adds to the devfile, so it comes before the components.
Progress automount_phase(Start& start);  // Between the components and storage. Also mounts ServiceAccount tokens.

}  // namespace reckon::devworkspace
