#pragma once

#include <optional>
#include <string>
#include <vector>

#include "events/effect.hpp"

namespace reckon {

// A Kubernetes Event about the actor's object. Best effort.
struct Notice {
  bool warning = false;
  std::string reason;
  std::string message;

  bool operator==(const Notice&) const = default;
};

struct Decision {
  std::string reason;  // Why, for people.
  std::vector<Effect> effects;
  Members messages;  // All that the actor now says, by topic. What it no longer says is withdrawn.
  std::vector<Notice> notices;
  std::optional<Instant> wake;
  Json memo;

  void wake_by(Instant time) {
    if (!wake || time < *wake) wake = time;
  }
};

// The topic on which an actor answers those who ask it, and that on which they declare their use of it.
inline constexpr std::string_view answer_prefix = "from:";
inline constexpr std::string_view use_prefix = "uses:";
// A counter whose name starts with this reaches a tally at once when it appears or vanishes, whatever the delay.
inline constexpr char prompt_counter_mark = '!';
inline std::string answer_topic(const Key& actor) { return std::string(answer_prefix) + actor.text(); }
inline std::string use_topic(const Key& actor) { return std::string(use_prefix) + actor.text(); }

}  // namespace reckon
