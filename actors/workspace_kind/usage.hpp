// How Workspaces declare their use of a kind: the counters of the kind's tally.
#pragma once

#include <string>
#include <string_view>

#include "events/json.hpp"
#include "events/key.hpp"

namespace reckon {

inline constexpr std::string_view kind_finalizer = "notebooks.kubeflow.org/workspacekind-protection";

inline constexpr std::string_view workspaces_counter = "workspaces";
inline std::string image_counter(std::string_view id) { return "imageConfig:" + std::string(id); }
inline std::string pod_counter(std::string_view id) { return "podConfig:" + std::string(id); }

inline Key kind_of(const Json& workspace) { return {"WorkspaceKind", "", workspace.get("spec.kind").str()}; }

inline Json usage_of(const Json& workspace) {
  const Json options = workspace.get("spec.podTemplate.options");
  return Json::object({{workspaces_counter, 1},
                       {image_counter(options["imageConfig"].str()), 1},
                       {pod_counter(options["podConfig"].str()), 1}});
}

}  // namespace reckon
