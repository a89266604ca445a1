// ConfigMaps, Secrets and claims that ask, by a label, to be part of every workspace in their namespace. That is not
// built, and a pod without them would not be what its user expects, so they fail a start. Only their names are read.
#pragma once

#include <string>
#include <vector>

#include "actors/common/view.hpp"

namespace reckon::devworkspace {

std::vector<const Source*> labelled_sources();
std::string labelled_topic(std::string_view ns);
std::string labelled_problem(const View& view);  // Names one of them, if there is any.

}  // namespace reckon::devworkspace
