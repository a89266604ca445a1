// What the load tester reads from the operator's journal, once the operator has stopped.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "events/key.hpp"
#include "events/time.hpp"

namespace reckon::load {

struct ClaimDeletion {
  Key claim;
  std::vector<Key> users;
  Instant sent;
};

struct Audit {
  std::string failure;  // Why the journal does not replay.
  Duration cpu{};       // Of the replay.
  std::uint64_t decisions = 0;
  bool is_whole = true;  // Whether retention has dropped nothing.
  // For each claim, until the last of the decisions that it caused in its users. Nothing if the journal has none.
  std::vector<std::optional<Duration>> claim_delays;
};

// What `progress` throws is passed on.
Audit audit_journal(const std::string& data_directory, const std::vector<ClaimDeletion>& deletions,
                    const std::function<void(std::uint64_t done, std::uint64_t total)>& progress);

}  // namespace reckon::load
