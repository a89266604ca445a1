// Taking over from upstream restarts no workspace.
#pragma once

#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

// If `live` is a Deployment that is meant to run, and its pod differs from the one in `deployment` only by having
// upstream's scripts, puts those into `deployment`. Ours then come with the next start, or with any other change to
// the pod. It goes by what it sees alone, so it needs no write and no memo.
void keep_upstream_wording(const Start& start, const Json& live, Child& deployment);

// Upstream overlooks some changes to imports and to the config, and orders some lists at random. So while a pod of its
// making runs, whatever differs from our first wish for it waits. Later changes are news, and apply as usual.
// `live` may be null.
// Returns whether it is spared.
bool spare_inherited_pod(const Start& start, const Json& live, Child& deployment);

}  // namespace reckon::devworkspace
