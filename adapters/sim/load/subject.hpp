// One object of a load: what its user wants, what has been seen of it, and which edits still wait for a write.
#pragma once

#include <functional>

#include "adapters/sim/load/recipe.hpp"

namespace reckon::load {

class Subject {
 public:
  // What a write must show to answer an edit.
  enum class Sign : std::uint8_t { any_write, own_edition, shared_edition, scaled_down };
  using Answered = std::function<void(Duration due)>;

  struct Wish {
    Editions editions;
    bool paused = false;
    bool deleted = false;
  };

  void expect(Sign sign, Duration due);  // For the edit that has just changed `wish`.
  // Takes a change to the object or to one of its children. Returns whether it tells anything new.
  bool see(const Recipe& recipe, const Sighting& sighting, const Answered& answered);
  void expect_nothing() { waits_ = {}; }

  // What keeps it from its right state; empty if nothing does.
  std::string_view flaw(const Recipe& recipe) const;
  std::string describe_flaw(const Recipe& recipe) const;

  Wish wish;

 private:
  struct Wait {
    Duration due;
    Editions editions;
    Sign sign;
  };
  struct Seen {
    std::string state;
    std::uint32_t own_edition = 0;
    std::uint32_t shared_edition = 0;
    unsigned children = 0;  // A bit for each of the recipe's kinds.
    bool scaled_up = false;
    bool rolled_out = false;
    bool removed = false;

    bool operator==(const Seen&) const = default;
  };

  void see_workload(const Recipe& recipe, const Json& workload);
  void answer(bool written, bool scaled_down, const Answered& answered);

  Seen seen_;
  Json message_;  // Of a state that was not right.
  std::vector<Wait> waits_;
};

}  // namespace reckon::load
