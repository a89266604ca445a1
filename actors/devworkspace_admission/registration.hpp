// Whether admission has seen every write to a workspace. Only then do its creator label, its record of authors and
// the presence of an SCC or a `kubernetes` component in its spec mean that somebody was checked.
#pragma once

#include <string>
#include <vector>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view configuration_name = "controller.devfile.io";  // Of both webhook configurations.

const Source& mutating_webhooks_source();
std::vector<const Source*> registration_sources();

// For an actor whose subject is a DevWorkspace, running or not. Wants nothing for one that cannot need admission.
void want_registration(const View& view, Wants& wants);

// Why admission cannot vouch for the subject, as a clause; empty if it can.
std::string registration_gap(const View& view);
// The live reads after which a gap is not just a watch that lags.
std::vector<Effect> registration_reads(const View& view);
// Whether the webhooks are still upstream's own server, which lets anybody write a record of authors.
bool is_admitted_by_upstream(const View& view);

// Whether a configuration has a hook for workspaces that an object with these labels cannot get past.
bool selects_workspace(const Json& mutating, const Json& labels);

}  // namespace reckon::devworkspace
