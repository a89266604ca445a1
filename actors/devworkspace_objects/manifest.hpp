// The object that a `kubernetes` or `openshift` component holds, as admission and the workspace's actor both judge it.
#pragma once

#include <string>
#include <string_view>

#include "events/effect.hpp"
#include "events/inquiry.hpp"

namespace reckon::devworkspace {

inline constexpr std::size_t max_deployed_components = 32;
inline constexpr std::string_view required_scc_annotation = "openshift.io/required-scc";

struct Manifest {
  Json object;
  bool has_more = false;  // Further documents follow, and have no effect.
  Effect discovery;       // Asks about its apiVersion.
  std::string problem;    // Why nobody may have it made, whatever their rights. It follows "The component NAME".
};
Manifest read_manifest(const Json& component);

// From the result of the manifest's discovery. The plural is empty unless the kind is served and namespaced.
UnwatchedResource resource_of(const Manifest& manifest, const Json& discovered);
std::string unserved_problem(const Manifest& manifest);

// As `resourceAttributes`: what a user must be allowed to have the object made, and what reckon needs to keep it.
Items rights_of_user(const Manifest& manifest, const UnwatchedResource& resource, std::string_view ns);
Items rights_of_operator(const UnwatchedResource& resource, std::string_view ns);

// Whether the devfile deploys a component with this one's name and text.
bool deploys_the_same(const Json& devfile, const Json& component);
std::string count_problem(const Json& devfile);  // If it deploys more than `max_deployed_components`.

}  // namespace reckon::devworkspace
