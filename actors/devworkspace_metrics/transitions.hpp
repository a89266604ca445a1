// Finds the transitions that upstream's `devworkspace_*` metrics count, in the decisions of workspaces.
//
// One counts when this process's write of the new phase has been applied. So a repeated write counts once, a refused
// one never, and a standby, a shadow and a restart count nothing.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "actors/common/decision.hpp"
#include "actors/common/view.hpp"

namespace reckon::devworkspace {

struct Transition {
  enum class Kind : std::uint8_t { started, running, failed };

  Kind kind{};
  std::string source;  // Who made the workspace, by its label.
  std::string detail;  // Its routing class; for a failure, the reason.
  Duration startup{};  // For `running`.

  bool operator==(const Transition&) const = default;
};

class Transitions {
 public:
  // Takes each decision that was not withheld, of any actor, in order. Returns what its view shows to have happened.
  std::vector<Transition> follow(const View& view, const Decision& decision);

 private:
  struct Write {
    std::string slot;
    Json phase;
    std::vector<Transition> transitions;
  };

  Instant beginning(const View& view);
  std::vector<Transition> settle(const View& view);

  std::map<Key, Write> unconfirmed_;
  std::map<Key, Instant> beginnings_;  // Of the starts that are under way.
};

}  // namespace reckon::devworkspace
