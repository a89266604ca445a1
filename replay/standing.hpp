// How an object stands, and what it waits for.
#pragma once

#include <string>
#include <string_view>

#include "replay/explanation.hpp"

namespace reckon {

// What the STATE or PHASE column of `kubectl get` would show, and the message beside it. Either may be empty.
std::string state_of(const Json& object);
std::string state_message_of(const Json& object);
bool is_bad_state(std::string_view state);
// Many reasons are only "STATE: MESSAGE", which the status may not show yet. Empty for any other.
std::string_view state_in(std::string_view reason);

struct Appraisal {
  Standing standing;
  Fact version;  // The object's latest observation or deletion, if it has one.
  Fact began;    // If it waits: the decision that first gave the present reason.
};
Appraisal appraise(const History& history, const Key& actor, Seq at);

}  // namespace reckon
