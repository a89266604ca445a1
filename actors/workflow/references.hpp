// The objects that a Hardware's `spec.references` hand to a template.
#pragma once

#include <string>
#include <vector>

#include "actors/common/view.hpp"

namespace reckon::workflow {

inline constexpr std::size_t max_references = 64;  // That are read for one Hardware. Further ones count as missing.

struct References {
  std::vector<Effect> lookups;  // Of those that the rules allow.
  bool answered = true;         // Whether the view has the outcomes of all these. If not, the rest is incomplete.
  Json values;                  // The objects that were found, by the reference's name.
  bool has_secrets = false;
  std::string gaps;   // Which are missing and why, as clauses that can follow an error.
  std::string doubt;  // A read got no verdict, so whether its object exists is unknown.
};

References references_of(const View& view, const Json& hardware);

// The same values, with a Secret's keys but none of its data.
Json with_stand_ins(const Json& values);

}  // namespace reckon::workflow
