#pragma once

#include <string_view>

#include "events/source.hpp"

namespace reckon {

// Where one list-and-watch of one source delivers what it sees. Called on the loop's thread.
class Inlet {
 public:
  virtual ~Inlet() = default;

  // The version to resume from, or empty if a list is needed. It is saved together with the events before it.
  virtual std::string_view cursor() const = 0;

  // A list replaces all that was known: what it lacks is deleted at its end. Beginning again abandons the last try.
  virtual void list_began() = 0;
  virtual void listed(Sighting sighting) = 0;
  virtual void list_ended(std::string_view version) = 0;
  // A watch that resumed from a saved cursor has delivered what was missed, as far as can be told.
  virtual void caught_up() = 0;
  virtual void unserved() {}  // The cluster has no such resource. A list follows if it comes to have one.

  // Watch events. Each moves the cursor.
  virtual void changed(Sighting sighting) = 0;
  virtual void deleted(Sighting sighting) = 0;
  virtual void bookmark(std::string_view version) = 0;

  // Back-pressure: while this is false, the watch should be closed, and resumed later from the cursor.
  virtual bool accepting() const = 0;
};

}  // namespace reckon
