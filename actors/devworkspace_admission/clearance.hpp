// What a workspace's actor must know before it acts with rights that the workspace's users may lack.
// The actor must have called `want_registration`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

// The first phase. Fails a restricted workspace, even one that runs, unless admission vouches for it.
Progress restriction_phase(Start& start);

// Follows the resolve phase. Fails a workspace that asks for an SCC or deploys a `kubernetes` component unless
// admission vouches for it, and one that imports an SCC unless its authors may use that.
Progress clearance_phase(Start& start);

// The SCC that the subject's ServiceAccount may be given, running or stopped; empty for none. Once the clearance
// phase is ready, it is that of the flattened devfile.
std::string cleared_scc(const View& view);

// Asks whether all authors of the workspace and of the templates that it imports have each of these rights, which are
// `resourceAttributes`. Is ready only in the one decision that learns that they do. That decision also has the
// answers to the requests that go `along`.
Progress require_rights(Start& start, const Items& rights, std::string_view feature,
                        const std::vector<Effect>& along = {});

// Makes these requests together, and is ready in the one decision that has all their answers, of which 404 is one.
// It fails on a refusal, and asks again, ever less often, after any other failure.
Progress await_answers(Start& start, const std::vector<Effect>& requests);
// What follows from a request that has failed. Until the wait is over, `await_answers` asks nothing.
Progress setback(Start& start, const Outcome& outcome);

std::string describe_right(const Json& right);  // "delete deployments.apps"

}  // namespace reckon::devworkspace
