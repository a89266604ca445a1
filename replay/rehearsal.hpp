// Follows a withheld decision on: supposes that its writes succeed, and asks the decider again until it rests.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/common/decision.hpp"
#include "actors/common/system.hpp"
#include "replay/write_impact.hpp"

namespace reckon {

inline constexpr std::string_view awaits_download = "it depends on a download, which was not performed";
inline constexpr std::string_view awaits_activity_probe =
    "it depends on an activity probe, which was not performed; one that finds it idle may pause it";

// Where an actor would come to rest.
struct Outlook {
  Fact subject;      // Null unless it would change.
  Json messages;     // All that it would say, by topic; null unless that would change.
  std::string open;  // Why it may go on from there; empty if it would not.

  // The first cause stays, unless it is an activity probe: that is routine, and must hide no other.
  void leave_open(std::string why);
};

struct Rehearsal {
  struct Write {
    Effect effect;
    Impact impact;
  };
  std::vector<Write> later;  // Those that follow the decision's own. Statuses are left out.
  Outlook outlook;
};

// Changes a view to what it would be once `other` has come to rest. Returns whether that is any different.
bool suppose(View& view, const Wants& wants, const Key& other, const Outlook& outlook);

// `has_news` says that the view has changed since `made` was decided.
Rehearsal rehearse(const ActorKind& kind, View view, const Decision& made, bool has_news);

}  // namespace reckon
