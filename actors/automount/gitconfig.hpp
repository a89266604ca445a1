// The two objects into which a namespace's git credentials, certificates and own gitconfig are merged.
#pragma once

#include <string>
#include <string_view>

#include "actors/common/child.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view merged_credentials_name = "devworkspace-merged-git-credentials";
inline constexpr std::string_view gitconfig_name = "devworkspace-gitconfig";
inline constexpr std::string_view credentials_folder = "/.git-credentials/";

// Throughout, `sources` are labelled objects for which this holds, in the order of `labelled_objects`.
inline bool is_git_source(const Json& object) { return object["git"] || object["gitconfig"]; }

struct GitSources {
  Items usable;
  std::string problem;  // About the first that is not: it has a flaw, or would take the place of an earlier one.
};
GitSources check_git_sources(const Items& sources);

// For `ensure_filled`, from usable sources.
Child merged_credentials(const Items& sources);
Child gitconfig(const Items& sources, std::string_view credentials_in = credentials_folder);

}  // namespace reckon::devworkspace
