#pragma once

#include "adapters/kube/writer.hpp"

namespace reckon {

// Has the writer perform an effect on an `UnwatchedResource`. Its answer passes an intake like any other.
void perform_unwatched(Writer& writer, const Effect& effect, const std::string& digest_key,
                       std::function<void(Outcome)> done);

}  // namespace reckon
