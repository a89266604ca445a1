#pragma once

#include <string>
#include <vector>

#include "adapters/cli/journal_command.hpp"
#include "replay/verify.hpp"

namespace reckon {

struct ReplayOptions {
  SourceOptions source;
  std::string object;                 // Empty for all.
  std::vector<std::string> settings;  // SETTING=VALUE.
  std::string stop_at;
};

// `reckon replay`. Returns the exit status: 0 if identical, 1 if diverged, 2 if unreadable.
int replay_command(const ReplayOptions& options, const FindKind& find_kind, Console& console);
Command describe_replay();

}  // namespace reckon
