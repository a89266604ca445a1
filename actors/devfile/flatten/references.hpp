// How a devfile names what it imports, and how much it may import.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "events/json.hpp"

namespace reckon::devworkspace {

inline constexpr std::size_t max_import_depth = 8;
inline constexpr std::size_t max_imports = 64;
inline constexpr std::size_t max_url_bytes = 2048;

// A DevWorkspaceTemplate or a download, or else a problem.
struct Reference {
  std::string ns;
  std::string name;
  std::string url;
  std::string problem;

  std::string address() const { return url.empty() ? ns + "/" + name : url; }
};

// The same, but for a user and password before the host, as which `substitute` stands. Statuses and logs have more
// readers than a devfile has.
std::string without_login(std::string_view url, std::string_view substitute = "***");

// Of a `parent`, a `plugin` or a contribution. At any depth, a template's namespace is by default the workspace's.
Reference reference_of(const Json& import, std::string_view workspace_ns);

bool has_imports(const Json& devfile);

// Calls `open` once for each address that can be reached within the limits, nearest first. It returns what is known
// to be there, in any number of versions, whose imports are followed in turn.
void visit_imports(const Json& devfile, const Json& contributions, std::string_view workspace_ns,
                   const std::function<Items(const Reference&)>& open);

}  // namespace reckon::devworkspace
