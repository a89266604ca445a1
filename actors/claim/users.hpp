#pragma once

#include <vector>

#include "actors/common/view.hpp"

namespace reckon {

// The sources of all objects that may use a claim, in the systems that run. For a view in which all have declared.
std::vector<const Source*> sources_of_users(const View& view);

}  // namespace reckon
