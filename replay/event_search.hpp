// Which record a question is about.
#pragma once

#include <string_view>

#include "replay/standing.hpp"

namespace reckon {

// The last thing that mattered to an actor's object, up to `at`; null if it has no records.
Fact last_that_mattered(const History& history, const Key& actor, Seq at, const Appraisal& appraisal);

// The latest version that somebody made on purpose, rather than by reporting a status; else the oldest that is found.
Fact last_deliberate_change(const History& history, const Key& object, Seq at);

// The latest version of `object` or, if it is an actor's, of one of its children, in which `field` changed; or null.
Fact last_change_of(const History& history, std::string_view field, const Key& object, Seq at);

}  // namespace reckon
