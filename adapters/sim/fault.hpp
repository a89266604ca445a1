// The kinds of fault, and how often each has taken effect.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace reckon::sim {

enum class Fault : std::uint8_t {
  crash,
  lost_tail,
  lost_journal,
  full_disk,
  delayed_watch,
  repeated_watch,
  cut_watch,
  expired_watch,
  lost_answer,
  late_write,
  conflict,
  throttling,
  server_error,
  mutation,
  clock_jump,
  frozen_leader,
  second_leader,
};

// As `--json` has them.
inline constexpr std::array<std::string_view, 17> fault_names{
    "crash",       "lostTail",     "lostJournal", "fullDisk",     "delayedWatch", "repeatedWatch",
    "cutWatch",    "expiredWatch", "lostAnswer",  "lateWrite",    "conflict",     "throttling",
    "serverError", "mutation",     "clockJump",   "frozenLeader", "secondLeader"};

struct FaultCounts {
  std::array<std::uint64_t, fault_names.size()> fired{};

  void count(Fault fault) { ++fired.at(static_cast<std::size_t>(fault)); }
  bool has(Fault fault) const { return fired.at(static_cast<std::size_t>(fault)) > 0; }
  void add(const FaultCounts& other) {
    for (std::size_t i = 0; i < fired.size(); ++i) fired.at(i) += other.fired.at(i);
  }
};

}  // namespace reckon::sim
