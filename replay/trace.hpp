// From a record back to what began it.
//
// A record's `causes` say what woke an actor, which is both too much and too little. Of a decision's causes, most are
// echoes and answers, so only the weightiest is followed. And what Kubernetes' controllers do has no recorded cause, so
// it is inferred: a pod that goes after its workload's template has changed goes because of that.
#pragma once

#include <map>
#include <string>

#include "replay/history.hpp"

namespace reckon {

struct Trace {
  struct Link {
    Fact record;
    Fact replaced;  // For a message or a start: the one that the actor had seen before.
    // For a decision: the effects through which the chain passes, and whether a watch has shown what each did.
    std::map<std::string, bool> slots;
    bool is_aside = false;  // A decision that only carried the matter on.
  };

  std::map<Seq, Link> links;  // reckon's own writes are there as their decisions, and not as their echoes.
  Seq root{};
  Seq missing{};  // A cause that the source lacks, if the chain ends there.
  bool too_long = false;
};

Trace trace_back(const History& history, const Fact& event);

// The first of the unbroken run of decisions that gave the same reason; null if that is more than `most` records back.
Fact first_with_reason(const History& history, const Fact& decision, int most);

}  // namespace reckon
