// Records as the steps of a story.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "replay/explanation.hpp"
#include "replay/trace.hpp"
#include "replay/transition.hpp"

namespace reckon {

class Narrator {
 public:
  // Objects of the namespace `home` are named without it.
  Narrator(const History& history, std::string_view home) : history_(history), home_(home) {}

  // Oldest first. Steps that only repeat an earlier one are counted in it.
  std::vector<Step> tell(const Trace& trace, Seq event) const;

  Step of_change(const Transition& change) const;  // One that reckon did not make.
  Step of_state(const Transition& change) const;   // Of an object whose state it changed.
  // `was_seen` if a watch has shown what it did.
  Step of_effect(const Record& decision, const Json& effect, bool was_seen = false) const;
  std::string name(const Key& object) const;

 private:
  void add_decision(const Trace::Link& link, bool is_needed, std::vector<Step>& steps) const;
  Step of_message(const Trace::Link& link) const;
  Step of_other(const Trace::Link& link) const;
  std::string change_text(const Transition& change, const std::string& manager) const;
  std::string end_text(const Transition& change) const;
  Changes changes_by(const Record& decision, const Json& effect, const Fact& outcome) const;

  const History& history_;
  std::string home_;
};

}  // namespace reckon
