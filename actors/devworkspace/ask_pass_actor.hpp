// The one writer of a namespace's SSH ask-pass ConfigMap, which all of its workspaces mount and none owns.
#pragma once

#include <string>

#include "actors/common/system.hpp"

namespace reckon::devworkspace {

const Source& ask_pass_source();
const ActorKind& ask_pass_actor();

// For a workspace. The ConfigMap is kept as it should be while any asks, and stays when the last has gone.
void want_ask_pass(const View& view, Wants& wants);
std::string ask_pass_problem(const View& view);

}  // namespace reckon::devworkspace
