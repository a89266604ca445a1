// What a decider says about an object that it owns, and what it learns in return.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "events/json.hpp"
#include "events/source.hpp"

namespace reckon {

// Which parts of a kind of child are ours. Paths are dotted. Its own labels and annotations are always shared.
struct ChildKind {
  const Source* source = nullptr;
  std::vector<std::string_view> owned;      // Kept as we want them, whole.
  std::vector<std::string_view> shared;     // Maps in which others' keys stay.
  std::vector<std::string_view> immutable;  // A child that differs here is deleted and made again.
};

struct Child {
  const ChildKind* kind = nullptr;
  std::string name;
  // The name is a prefix: five characters follow, and others if that name is taken. An owner has one such of a kind.
  bool generated = false;
  Json object;  // With no name, namespace or owner.

  // While `patient`, a change in `object` waits, unless `basis` (the owner's own part in it) has changed too.
  bool patient = false;
  Json basis;

  // It serves many, so it gets no owner but any in `object`, and whatever has its name and no controller counts as
  // ours. It may be the actor's own subject. `prune` leaves it: use `remove`.
  bool ownerless = false;
};

struct ChildState {
  std::string name;       // Empty unless it exists.
  Json live;              // Null unless it exists and is ours.
  bool current = false;   // It is as we want it, or differs only by a change that waits.
  bool deferred = false;  // A change waits.
  std::string problem;    // Why it cannot be made so; for the owner's status.
  bool refused = false;   // The problem is that the server rejects it, as invalid or forbidden.
};

}  // namespace reckon
