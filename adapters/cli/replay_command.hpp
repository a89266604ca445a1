#pragma once

#include <iosfwd>
#include <string>

#include "adapters/cli/command.hpp"
#include "replay/verify.hpp"

namespace reckon {

struct ReplayOptions {
  std::string data_dir;
  std::string object;  // KIND/NAMESPACE/NAME or KIND/NAME; empty for all.
  bool json = false;
};

// `reckon replay`. Returns the exit status: 0 if identical, 1 if diverged, 2 if unreadable.
int replay_command(const ReplayOptions& options, const FindKind& find_kind, std::ostream& out, std::ostream& errors);

Command describe_replay();

}  // namespace reckon
