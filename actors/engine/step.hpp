// One decision of one actor, and its record. Live runs and replay both go through here.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "actors/common/decision.hpp"
#include "actors/common/system.hpp"

namespace reckon {

// Runs the kind's decider. Never throws: a decider that does gives a decision whose reason says so.
Decision step(const ActorKind& kind, const View& view);

// The body of a decision's record:
//   saw:  {now, start, subject, facts, outcomes, open, memo}, with records as their seqs
//   made: {reason, effects, messages, notices, wake, memo}
Json encode_saw(const View& view);
Json encode_made(const Decision& decision);
Decision decode_made(const Json& made);

// Every record that a decision saw.
std::vector<Seq> references_of(const Record& decision);
// The view that a decision had. `fetch` gives the record at a position, or throws.
View restore_view(const Record& decision, const std::function<Fact(Seq)>& fetch);

}  // namespace reckon
