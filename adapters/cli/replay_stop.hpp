#pragma once

#include "adapters/cli/replay_command.hpp"

namespace reckon {

// `reckon replay --stop-at`: makes one decision again, and prints what it saw and made. Returns the exit status.
int replay_one(const ReplayOptions& options, const Reading& reading, Rerunner& rerunner);

}  // namespace reckon
