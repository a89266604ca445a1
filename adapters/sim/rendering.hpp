// What the operator makes of some objects, in a simulated cluster in which nothing else runs.
#pragma once

#include "actors/common/system.hpp"
#include "adapters/kube/manifests.hpp"

namespace reckon::sim {

inline constexpr std::size_t max_rendered_objects = 10'000;

struct RenderOptions {
  std::vector<const System*> systems;
  Json settings;
  std::string ns = "default";  // For objects that name none.
  bool openshift = false;
};

struct Rendering {
  // Those that the operator made, as it sent them, and the given ones that it changed. By kind, namespace and name.
  Items objects;
  std::vector<std::string> notes;     // On what was passed over. These and the next start with "FILE:LINE: ".
  std::vector<std::string> failures;  // Of given objects, in the words of their status.
};

// Throws YamlError for an object that the API server would refuse.
Rendering render(const std::vector<Manifest>& manifests, const RenderOptions& options);

}  // namespace reckon::sim
