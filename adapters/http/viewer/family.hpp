// The lanes that belong together.
#pragma once

#include <string_view>
#include <vector>

#include "replay/history.hpp"

namespace reckon::viewer {

// An object, those that it hears from, its children, and a few of those that hear from it. That of a child is its
// owner's. It is gathered from the owner's newest records, so its cost does not grow with the journal.
struct Family {
  struct Lane {
    Key object;
    std::string_view role;  // "source", "self", "child" or "user"; the lanes come in that order.
  };
  static constexpr std::size_t most_in_a_role = 24;

  Key object;
  Key owner;
  std::vector<Lane> lanes;  // Always with one for `object`.
  bool truncated = false;
  Instant from{};  // The times of the owner's first and last records.
  Instant to{};

  std::vector<Key> objects() const;
};

Family family_of(const History& history, const Key& object);

Json to_json(const Family& family);  // {object, owner, lanes: [{object, role}], truncated, from, to}

}  // namespace reckon::viewer
