// Waiting for a condition, which is how every end-to-end test keeps time.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "events/time.hpp"

namespace reckon::rig {

// Something that the rig was asked for did not happen. The text says what.
struct RigError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A failure that asking again may cure.
struct TransientError : RigError {
  using RigError::RigError;
};

// Generous, since it is only reached when a test fails and the machine may be very busy.
inline constexpr Duration patience = 120s;

// Returns once `holds` does, taking a TransientError for "not yet". Throws RigError after `limit`.
// `what` completes "waiting until ...".
void eventually(const std::string& what, const std::function<bool()>& holds, Duration limit = patience);

// Throws RigError if `holds` fails at any time during `period`.
void consistently(const std::string& what, const std::function<bool()>& holds, Duration period);

// From now on SIGINT, SIGTERM and SIGHUP make the waits above throw, so that destructors clean up.
void catch_interrupts();
bool interrupted();

}  // namespace reckon::rig
