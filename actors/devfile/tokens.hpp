// The ServiceAccount tokens that the config has projected into every container.
#pragma once

#include <string>

#include "actors/devfile/pod_parts.hpp"

namespace reckon::devworkspace {

// Tokens with one `mountPath` share a volume. Returns a problem, if two would be the same file or volume.
std::string mount_tokens(PodParts& pod, const Json& tokens);

}  // namespace reckon::devworkspace
