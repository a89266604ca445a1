// Who answers for what a devfile does not spell out.
//
// Admission cannot see what a parent, a plugin or a variable will bring, and that can change afterwards. So it notes
// who wrote each such *open part* in an annotation that nobody else can write, and the workspace's actor asks whether
// all of those people may do what it is about to do for them. A later edit by somebody with more rights does not
// cover for an earlier one.
#pragma once

#include <optional>
#include <string_view>

#include "actors/devfile/vocabulary.hpp"
#include "events/json.hpp"

namespace reckon::devworkspace {

// It holds {authors: [{user, parts}], creator}. A user is a `userInfo`. The creator is a user's name, and is there
// only if that user has no uid.

// The annotation that `object`, a DevWorkspace or a DevWorkspaceTemplate, must have once `user` has written it; null
// for none. Only `old_object`, which is null for a new one, is believed.
Json noted_authors(const Json& object, const Json& old_object, const Json& user);

// The authors of a workspace's open parts. Nothing if it has no open part, or one whose author is unknown.
std::optional<Items> authors_of(const Json& workspace);
Items known_authors_of(const Json& object);

// Whether `user` created the workspace. All who have no uid share one creator label, so their names decide.
bool is_creator(const Json& workspace, const Json& user);

}  // namespace reckon::devworkspace
