// What a take-over would change, from the latest decision on each object in a shadow's or a standby's journal.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "replay/history.hpp"
#include "replay/write_impact.hpp"

namespace reckon {

struct PlannedWrite {
  Key owner;  // Whose decision it is.
  Seq decision{};
  std::string reason;
  Key target;
  Impact impact;
  Json object;          // What a create makes.
  bool later = false;   // Not in the decision: this build would make it once the writes before it have succeeded.
  bool hidden = false;  // The reason, fields and object are left out, since they may hold a Secret's values.
};

struct Takeover {
  // A standby that has nothing to withhold cannot be told from a leader.
  enum class Role : std::uint8_t { shadow, standby, leader };
  struct Unfinished {
    Key object;
    std::string why;
  };

  Role role = Role::leader;
  Seq at{};  // The source's last record.
  Instant time{};
  std::size_t objects = 0;   // Those with a decision since the latest start.
  bool has_expired = false;  // Retention has dropped some of that run, perhaps with a quiet object's only decision.

  // Each is ordered by owner. Workloads are pods and what makes them, claims, Services and BMC Jobs.
  std::vector<PlannedWrite> workloads, others;
  std::map<std::string, std::size_t> statuses;       // How many are written, by kind.
  std::map<std::string, std::size_t> status_fields;  // In how many of those each member of the status changes.
  std::vector<Unfinished> unfinished;                // Objects whose plan may go on beyond what is listed.
};

struct TakeoverScope {
  std::string ns;  // Empty for all.
  Key owner;       // The same.
};

// Throws StoreError if the source is unreadable.
Takeover plan_takeover(const History& history, const TakeoverScope& scope, const JournalReader::OnProgress& progress);

std::string_view action_of(const PlannedWrite& write);  // "create", "change" or "delete".
Json to_json(const Takeover& takeover);                 // See docs/shadow.md.

}  // namespace reckon
