// Where a started workspace's imports come from: templates from the watch, and downloads from their actors.
//
// A pod's Deployment keeps the downloads that it was made from. While it runs and the workspace is not edited, nothing
// is fetched for it, so neither a server's outage or new release nor a lost journal can disturb it.
#pragma once

#include "actors/devfile/resolve.hpp"
#include "actors/devworkspace/phase.hpp"

namespace reckon::devworkspace {

const Source& template_source();

void want_imports(const View& view, const std::string& id, const Json& config, Wants& wants);

// Ready once every import is at hand or known to be missing.
Progress gather_imports(Start& start, Imports& imports);

// The storage type is needed while the workspace is stopped or deleted, when its imports may be gone. One that is not
// the workspace's own goes into an annotation; this is ready once that is as it should be.
Progress note_storage_type(const Start& start);

// For the deployment phase, once the flattened devfile has proved usable.
// An inherited Deployment is not written for that alone.
void keep_imports(const Start& start, Child& deployment, bool is_inherited);

}  // namespace reckon::devworkspace
