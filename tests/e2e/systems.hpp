// Steps for the systems that a control plane does not begin with.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tests/e2e/rig/client.hpp"

namespace reckon::rig {

// Installs those files of deploy/crds/SYSTEM. Also gives the user "reckon" what deploy/ grants for the system, so that
// those grants are tested too.
void install_system(Client& client, const std::string& system, const std::vector<std::string>& crd_files);

namespace devworkspaces {

using Names = std::set<std::string>;

inline constexpr const char* ns = "team";

// Its id is its name.
void add_workspace(Client& client, const std::string& name, const std::string& storage, const std::string& config = {});
void await_phase(Client& client, const Names& workspaces, const std::string& phase);
// The pods that replace these find no node while the claim terminates, so they do not hold it.
void replace_pods(Client& client, const Names& workspaces);

}  // namespace devworkspaces
}  // namespace reckon::rig
