// The first phase of a start: from a DevWorkspace to the one devfile that the later phases read.
// Throughout this folder, a devfile is a `spec.template`, and a config is an EffectiveConfig's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/devfile/flatten/flatten.hpp"
#include "events/json.hpp"

namespace reckon::devworkspace {

struct Resolved {
  Json devfile;                       // Flattened.
  std::vector<std::string> warnings;  // One DevWorkspaceWarning each.
  std::string notice;                 // For an Event, since clients know no condition for it.
  std::string problem;                // Fails the workspace as a BadRequest, before it counts as resolved.
};

// Where flattening begins: the workspace's own devfile or, if that has no components, the config's default template
// with the workspace's parent and projects.
Json root_devfile(const Json& workspace, const Json& config);

// `imports` has all that the root devfile and the contributions lead to. The storage type and the routing class are
// left to their phases.
Resolved resolve(const Json& workspace, const Json& config, const Imports& imports = {});

// Whether a part of the flattened devfile stands so in the workspace itself, where admission has seen it. One that was
// imported, comes from the default template or was changed by a variable does not.
bool is_as_written(const Json& workspace, const Json& component);
bool is_attribute_as_written(const Json& workspace, const Json& devfile, std::string_view key);

}  // namespace reckon::devworkspace
