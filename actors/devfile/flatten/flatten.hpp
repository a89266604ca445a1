// From a devfile with a parent, plugins and contributions to one that has none.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "actors/devfile/vocabulary.hpp"
#include "events/json.hpp"

namespace reckon::devworkspace {

inline constexpr std::string_view parent_name = "parent";  // As that attribute names it.

// A template that is imported twice counts twice. The result has to fit into a ConfigMap.
inline constexpr std::size_t max_imported_bytes = std::size_t{1024} * 1024;

// What is at an address, or why it cannot be had.
struct Import {
  Json devfile;
  std::string problem;
};
using Imports = std::map<std::string, Import>;  // By Reference::address.

// `imports` has all that `visit_imports` reaches. Each imported element says in an attribute which of the devfile's
// own imports brought it. Throws DevfileFlaw.
Json flatten(const Json& devfile, const Json& contributions, std::string_view workspace_ns, const Imports& imports);

}  // namespace reckon::devworkspace
